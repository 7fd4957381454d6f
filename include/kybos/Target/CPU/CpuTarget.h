#ifndef KYBOS_TARGET_CPU_CPUTARGET_H
#define KYBOS_TARGET_CPU_CPUTARGET_H

#include "kybos/Target/Target.h"

namespace kybos::ir {

/// One target for each instruction set of the native backend.
void addCpuTargets(Targets &targets);

/// The same instruction sets with fewer lanes, for launches of few items.
void addNarrowCpuTargets(Targets &targets);

} // namespace kybos::ir

#endif // KYBOS_TARGET_CPU_CPUTARGET_H
