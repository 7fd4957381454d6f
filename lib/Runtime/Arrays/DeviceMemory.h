// Memory whose device can copy elements with any strides.

#ifndef KYBOS_LIB_RUNTIME_ARRAYS_DEVICEMEMORY_H
#define KYBOS_LIB_RUNTIME_ARRAYS_DEVICEMEMORY_H

#include "kybos/Runtime/Array.h"
#include "kybos/Runtime/Driver.h"

namespace kybos::detail {

class DeviceMemory : public Memory {
public:
  /// `destination` is in this memory, is not empty, and has the shape and type
  /// of `source`. Says whether the elements could stay on the device.
  virtual bool copyElementsOnDevice(const Array &destination,
                                    const Array &source, bool overlaps) = 0;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_ARRAYS_DEVICEMEMORY_H
