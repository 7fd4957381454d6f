// Sharing memory with other libraries on a CUDA device: docs/cuda.md.

#ifndef KYBOS_RUNTIME_CUDAARRAYS_H
#define KYBOS_RUNTIME_CUDAARRAYS_H

#include "kybos/Runtime/Array.h"

namespace kybos {

/// A `CUstream` or `cudaStream_t` as a number. 0 and 1 are the default stream.
using CudaStreamHandle = uintptr_t;

/// The device that CUDA gives this number. DeviceError if Kybos cannot use it.
Device cudaDevice(int ordinal);
/// The device that holds this address. ValueError if none does.
Device cudaDeviceAt(uint64_t address);
/// This and the functions below throw ValueError for any other kind of device.
int cudaOrdinal(const Device &device);

/// As `Array::wrap`, for memory on the device: a call that takes the array
/// returns when it is done. Each use follows the work that is on the default
/// stream by then.
Array wrapCuda(const Device &device, uint64_t address, Shape shape, DType dtype,
               Shape strides = {}, std::shared_ptr<void> owner = nullptr,
               bool readOnly = false);

/// All that Kybos starts on the device from now on follows the work that is on
/// `stream` now. The host does not wait. DeviceError if the stream is being
/// captured into a graph.
void followCudaStream(const Device &device, CudaStreamHandle stream);
/// A stream with no work of its own, for a library that orders streams itself,
/// as in DLPack. Let it do so, and then pass the stream to `followCudaStream`.
CudaStreamHandle cudaInlet(const Device &device);

/// Waits for the work on the array, and gives the address of its first element.
/// Keep the array until the last work on that address has been queued, which
/// must be on `stream` if that is given.
uint64_t lendToCuda(const Array &array,
                    std::optional<CudaStreamHandle> stream = std::nullopt);

} // namespace kybos

#endif // KYBOS_RUNTIME_CUDAARRAYS_H
