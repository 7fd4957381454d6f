// Sharing memory with other libraries: DLPack, and an Array's own buffer.

#ifndef KYBOS_PYTHON_EXCHANGE_H
#define KYBOS_PYTHON_EXCHANGE_H

#include "Operands.h"

#include <nanobind/ndarray.h>

namespace kybos::python {

std::optional<DType> findDType(nb::dlpack::dtype_code code, size_t bits);
[[noreturn]] void refuseElements(nb::handle object);

/// For an object that the buffer protocol cannot read.
Sharing fromOtherProtocols(nb::handle object);

/// A NumPy array over the same memory, which the host must be able to address.
/// It waits for nothing.
nb::object viewInNumpy(const Array &array);

/// Waits, and gives a view of an array on a native device or a copy of another.
nb::object readIntoNumpy(const Array &array);

/// The buffer protocol of Array.
const PyType_Slot *arraySlots();
void bindExports(nb::class_<Array> &arrays);

} // namespace kybos::python

#endif // KYBOS_PYTHON_EXCHANGE_H
