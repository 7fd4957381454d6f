// What a Device points to.

#ifndef KYBOS_LIB_RUNTIME_DEVICES_DEVICESTATE_H
#define KYBOS_LIB_RUNTIME_DEVICES_DEVICESTATE_H

#include "Support/Access.h"
#include "Threads/Published.h"
#include "kybos/Runtime/Driver.h"

namespace kybos::detail {

/// Far above any machine's cores, and below what would exhaust one.
inline constexpr unsigned maxThreads = 4096;

struct DeviceState {
  Backend backend;
  std::shared_ptr<DeviceDriver> driver;
  std::string filterString;
  Published<Queue> defaultQueue;
  /// Empty once the device has passed its probe.
  Published<std::string> probeFault;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DEVICES_DEVICESTATE_H
