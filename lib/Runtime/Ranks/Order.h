// A launch as an executor's workers are told of it.

#ifndef KYBOS_LIB_RUNTIME_RANKS_ORDER_H
#define KYBOS_LIB_RUNTIME_RANKS_ORDER_H

#include "kybos/Runtime/Executor.h"
#include "kybos/Runtime/Offloader.h"

namespace kybos::detail {

struct Order {
  /// Each tally and bank is a new, empty one.
  static Order fromJob(const Job &job);
  Job toJob() const;

  Kernel kernel;
  LaunchMode mode;
  Items items;
  Arguments arguments;
  /// What a pass over a sample gathers. Only the samples' layer reads it.
  Bytes question;
  GeneratorState state;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_RANKS_ORDER_H
