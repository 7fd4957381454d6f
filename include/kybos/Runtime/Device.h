// The devices of this machine.

#ifndef KYBOS_RUNTIME_DEVICE_H
#define KYBOS_RUNTIME_DEVICE_H

#include "kybos/Runtime/Selector.h"

#include <functional>
#include <map>

namespace kybos {

class DeviceDriver;
class Queue;
namespace detail {
struct Access;
struct DeviceState;
} // namespace detail

struct DeviceProperties {
  std::string name;
  DeviceType type = DeviceType::Cpu;
  /// The targets whose code the device runs, best first.
  std::vector<std::string> targets;
  /// Threads, on a native device.
  unsigned computeUnits = 1;
  uint64_t memoryBytes = 0;
  bool supportsF64 = true;
  /// Whatever else the driver can tell, such as its version.
  std::map<std::string, std::string> details;
};

/// A device lives as long as the process.
class Device {
public:
  /// The best match; DeviceError, with the causes, if there is none.
  explicit Device(const Selector &selector);
  explicit Device(detail::DeviceState &state) : state(&state) {}

  const DeviceProperties &properties() const;
  const std::string &name() const { return properties().name; }
  Backend backend() const;
  DeviceType type() const { return properties().type; }
  const std::vector<std::string> &targets() const {
    return properties().targets;
  }
  /// For example "native:cpu:0", which selects this device again.
  const std::string &filterString() const;
  Queue defaultQueue() const;
  DeviceDriver &driver() const;

  bool operator==(const Device &) const = default;

private:
  friend struct detail::Access;
  friend struct std::hash<Device>;
  detail::DeviceState *state;
};

/// A device, or a whole backend, that cannot be used.
struct UnusableDevice {
  Backend backend;
  /// Empty for a whole backend.
  std::string name;
  std::string reason;
};

/// The usable devices that match, best first.
std::vector<Device> devices(const Selector &selector = {});
std::vector<UnusableDevice> unusableDevices();

/// The devices of a type on the best backend that has any, so that a card seen
/// by three drivers counts once. With no type: those of the most capable type
/// present, not a total.
size_t getDeviceCount(std::optional<DeviceType> type = std::nullopt);
size_t getDeviceCount(std::string_view type);

} // namespace kybos

template <>
struct std::hash<kybos::Device> {
  size_t operator()(const kybos::Device &device) const noexcept {
    return std::hash<const void *>()(device.state);
  }
};

#endif // KYBOS_RUNTIME_DEVICE_H
