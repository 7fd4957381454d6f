// NVIDIA's GPUs, through the CUDA driver API.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_CUDA_CUDADRIVER_H
#define KYBOS_LIB_RUNTIME_DRIVERS_CUDA_CUDADRIVER_H

#include "kybos/Runtime/Driver.h"

namespace kybos::detail {

/// Creates no context. DeviceError if the whole backend cannot be used.
Discovery discoverCudaDevices();

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DRIVERS_CUDA_CUDADRIVER_H
