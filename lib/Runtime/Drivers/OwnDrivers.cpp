// Gives Kybos's own backends their drivers, as code outside would give one.

#include "Drivers/CUDA/CudaDriver.h"
#include "Drivers/Native/NativeDriver.h"
#include "Drivers/OpenCL/OpenCLDriver.h"
#include "Drivers/Vulkan/VulkanDriver.h"

using namespace kybos;
using namespace kybos::detail;

[[gnu::constructor]] static void registerOwnDrivers() {
  registerDriver(Backend::Native, discoverNativeDevices);
  registerDriver(Backend::Vulkan, discoverVulkanDevices);
  registerDriver(Backend::OpenCL, discoverOpenCLDevices);
  registerDriver(Backend::Cuda, discoverCudaDevices);
}
