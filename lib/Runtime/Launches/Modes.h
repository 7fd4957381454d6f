// What each way of running a kernel does with the kernel's results.

#ifndef KYBOS_LIB_RUNTIME_LAUNCHES_MODES_H
#define KYBOS_LIB_RUNTIME_LAUNCHES_MODES_H

#include "Reductions/Accumulator.h"
#include "kybos/Runtime/Offloader.h"

namespace kybos::detail {

/// Whether the results go to the arrays in `Launch::results`.
bool storesResults(LaunchMode mode);
/// Whether they go to accumulators.
bool reducesResults(LaunchMode mode);

/// Empty ones, for a thread or a device to fill and then merge into the
/// launch's. Like the next, it gives none unless the mode reduces.
Accumulators makeAccumulators(const LaunchRequest &request);
/// Those that hold the launch's answer.
Accumulators totalsOf(const Launch &launch);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_LAUNCHES_MODES_H
