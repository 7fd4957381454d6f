// Commands for a CUDA device.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_CUDA_STREAM_H
#define KYBOS_LIB_RUNTIME_DRIVERS_CUDA_STREAM_H

#include "Drivers/CUDA/Context.h"

namespace kybos::cuda {

std::unique_ptr<detail::GpuStream> makeStream(const Context &context);

} // namespace kybos::cuda

#endif // KYBOS_LIB_RUNTIME_DRIVERS_CUDA_STREAM_H
