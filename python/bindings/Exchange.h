// Arrays of other libraries, through the buffer protocol and DLPack.

#ifndef KYBOS_PYTHON_EXCHANGE_H
#define KYBOS_PYTHON_EXCHANGE_H

#include "Bindings.h"
#include "kybos/Runtime/Array.h"

namespace kybos::python {

/// An Array as it is, another library's array as a host operand over the same
/// memory, or nothing for any other object.
std::optional<Array> toOperand(nb::handle object);

/// As `toOperand`, but NumPy converts whatever else it can, and to any dtype.
Array toArray(nb::handle object, nb::handle dtype = nb::none());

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
