// The ways to run kernels, and the targets whose code each runs. Nothing here
// touches a driver.

#ifndef KYBOS_RUNTIME_BACKEND_H
#define KYBOS_RUNTIME_BACKEND_H

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kybos {

/// Kybos's own backends. `registerBackend`, in Driver.h, makes further values.
enum class Backend : uint8_t { Native, Vulkan, OpenCL, Cuda };
enum class DeviceType : uint8_t { Cpu, Gpu, Accelerator };

struct BackendDescriptor {
  /// Its word in a selector: a lower-case letter, then those, digits or `_`.
  std::string name;
  /// The types that its devices may have. A selector for another type does not
  /// open the backend.
  std::vector<DeviceType> types;
  /// The targets whose code its devices may run. Backends may share a target.
  std::vector<std::string> targets;
  /// Among devices of one type, a higher one comes first, and then the backend
  /// that was registered first. Kybos's own are from 100 to 400.
  int priority = 0;
  /// DLPack's number for its memory; by default, that of an extension device.
  int dlpackDeviceType = 12;

  bool runs(std::string_view target) const;
};

/// All that are registered, from the first.
std::vector<Backend> backends();
/// It lives as long as the process. ValueError for a value that no backend has.
const BackendDescriptor &descriptorOf(Backend backend);

std::string_view toString(Backend backend);
std::string_view toString(DeviceType type);

/// "x86_64" or "aarch64", with which the name of each native target starts.
std::string_view hostArchitecture();
/// The target of host programs that this process can run.
std::string hostTarget();

} // namespace kybos

#endif // KYBOS_RUNTIME_BACKEND_H
