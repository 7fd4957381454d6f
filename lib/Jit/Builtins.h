// The programs that Kybos itself brings.

#ifndef KYBOS_LIB_JIT_BUILTINS_H
#define KYBOS_LIB_JIT_BUILTINS_H

#include "kybos/Runtime/Kernel.h"

namespace kybos {

/// The one program of this name in the process, parsed at its first use.
Program getBuiltin(const std::string &name,
                   const std::function<std::string()> &makeSource);

} // namespace kybos

#endif // KYBOS_LIB_JIT_BUILTINS_H
