// What an Array and its views point to.

#ifndef KYBOS_LIB_RUNTIME_ARRAYS_BUFFER_H
#define KYBOS_LIB_RUNTIME_ARRAYS_BUFFER_H

#include "Queues/Scheduler.h"
#include "Support/Access.h"
#include "kybos/Runtime/Array.h"

namespace kybos::detail {

struct Buffer {
  /// None for a host operand.
  std::optional<Device> device;
  std::unique_ptr<Memory> memory;
  int64_t bytes = 0;
  Hazards hazards;
  /// The caller may touch the memory at any time, so no work on it can linger.
  bool isBorrowed = false;
};

inline bool isBorrowed(const Array &array) {
  return Access::state(array).isBorrowed;
}

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_ARRAYS_BUFFER_H
