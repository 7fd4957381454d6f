#ifndef KYBOS_TARGET_HOST_HOSTTARGET_H
#define KYBOS_TARGET_HOST_HOSTTARGET_H

#include "kybos/Target/Target.h"

namespace kybos::ir {

/// The targets of `@main`: "ARCHITECTURE-host" for each architecture.
void addHostTargets(Targets &targets);

} // namespace kybos::ir

#endif // KYBOS_TARGET_HOST_HOSTTARGET_H
