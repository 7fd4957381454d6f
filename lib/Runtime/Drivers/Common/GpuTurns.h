// Short launches that are queued back to back go to the device together, and
// share one wait. They take turns as abi::SharedReport says.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPUTURNS_H
#define KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPUTURNS_H

#include "Drivers/Common/GpuDevice.h"
#include "kybos/Runtime/Offloader.h"

namespace kybos::detail {

/// Says whether it ran the launch, which it does only if others can join it.
/// Each of those keeps its own outcome for when its queue reaches it.
bool runWithLaunchesBehind(GpuDevice &device, const Launch &launch);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPUTURNS_H
