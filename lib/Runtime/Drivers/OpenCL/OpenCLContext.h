// One open OpenCL device.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_OPENCL_OPENCLCONTEXT_H
#define KYBOS_LIB_RUNTIME_DRIVERS_OPENCL_OPENCLCONTEXT_H

#include "Drivers/Common/Gpu.h"
#include "Drivers/OpenCL/OpenCLApi.h"

namespace kybos::detail::opencl {

struct FoundDevice {
  /// With the `clCreateProgramWithIL` that suits this device's version.
  Api api;
  cl_platform_id platform;
  cl_device_id id;
  bool isCpu;
  bool isPocl;
  /// Intel's driver for CPUs gives wrong results for some loops with branches,
  /// when it runs several work items in one vector.
  bool misvectorizes;
};

std::unique_ptr<GpuContext> openContext(const FoundDevice &device);

} // namespace kybos::detail::opencl

#endif // KYBOS_LIB_RUNTIME_DRIVERS_OPENCL_OPENCLCONTEXT_H
