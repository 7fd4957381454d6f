// The programs that Kybos itself brings.

#ifndef KYBOS_LIB_JIT_BUILTINS_H
#define KYBOS_LIB_JIT_BUILTINS_H

#include "kybos/Runtime/Kernel.h"

namespace kybos {

/// The one program of this name in the process, parsed at its first use.
Program getBuiltin(const std::string &name,
                   const std::function<std::string()> &makeSource);

/// The same for the text of a file in Kernels. A file that serves several types
/// has a line `!element = ...`, which is given the type `element`.
Program getBuiltin(const std::string &name, std::string_view text,
                   std::optional<DType> element = std::nullopt);

} // namespace kybos

#endif // KYBOS_LIB_JIT_BUILTINS_H
