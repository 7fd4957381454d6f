// How the JIT comes to serve every launch in the process: docs/process.md.

#ifndef KYBOS_PROCESS_INSTALLJIT_H
#define KYBOS_PROCESS_INSTALLJIT_H

#include "kybos/Runtime/Offloader.h"

namespace kybos::detail {

/// Makes it the outermost offloader, at the first call only: a program may
/// replace or remove it afterwards.
void installJit(ProviderFactory attach);

} // namespace kybos::detail

#endif // KYBOS_PROCESS_INSTALLJIT_H
