// Sharing memory on a CUDA device: what DLPack needs for it, and
// `__cuda_array_interface__`.

#ifndef KYBOS_PYTHON_BINDINGS_CUDAEXCHANGE_H
#define KYBOS_PYTHON_BINDINGS_CUDAEXCHANGE_H

#include "Bindings.h"
#include "kybos/Runtime/CudaArrays.h"

namespace kybos::python {

inline bool isOnCuda(const Array &array) {
  return !array.isHostOperand() && array.device().backend() == Backend::Cuda;
}

/// `stream` is that of `__dlpack__`. Nothing if it names none.
std::optional<CudaStreamHandle> toConsumersStream(nb::handle stream);

/// Nothing if the object has no such attribute.
std::optional<Array> fromCudaInterface(nb::handle object);
/// AttributeError for an array elsewhere, so that `hasattr` tells.
Hinted<"dict[str, typing.Any]"> toCudaInterface(const Array &array);

} // namespace kybos::python

#endif // KYBOS_PYTHON_BINDINGS_CUDAEXCHANGE_H
