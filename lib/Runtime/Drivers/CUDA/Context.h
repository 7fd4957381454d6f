// An open CUDA device.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_CUDA_CONTEXT_H
#define KYBOS_LIB_RUNTIME_DRIVERS_CUDA_CONTEXT_H

#include "Drivers/CUDA/Library.h"
#include "Drivers/Common/Gpu.h"

namespace kybos::cuda {

/// Uses the device's primary context, as the CUDA runtime does, so addresses
/// mean the same to PyTorch and CuPy. The context is never released.
std::unique_ptr<detail::GpuContext>
openContext(const Library &api, DeviceId device, unsigned multiprocessors);

} // namespace kybos::cuda

#endif // KYBOS_LIB_RUNTIME_DRIVERS_CUDA_CONTEXT_H
