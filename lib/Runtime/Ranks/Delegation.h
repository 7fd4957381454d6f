// The caller's side of a launch on an executor.

#ifndef KYBOS_LIB_RUNTIME_RANKS_DELEGATION_H
#define KYBOS_LIB_RUNTIME_RANKS_DELEGATION_H

#include "Ranks/Order.h"
#include "Reductions/Accumulator.h"

namespace kybos::detail {

/// Checks the order as a launch would, and takes its state from the options'
/// generator. It merges the workers' results into `totals` and into the order's
/// tallies and banks, or throws the failure of the lowest item.
void delegate(Executor &executor, Order order, const LaunchOptions &options,
              const Accumulators &totals);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_RANKS_DELEGATION_H
