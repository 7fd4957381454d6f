// Devices with an OpenCL driver that takes SPIR-V.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_OPENCL_OPENCLDRIVER_H
#define KYBOS_LIB_RUNTIME_DRIVERS_OPENCL_OPENCLDRIVER_H

#include "kybos/Runtime/Driver.h"

namespace kybos::detail {

/// DeviceError if there is no loader or no platform.
Discovery discoverOpenCLDevices();

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DRIVERS_OPENCL_OPENCLDRIVER_H
