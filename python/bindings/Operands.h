// Every array that a user hands over comes in here.

#ifndef KYBOS_PYTHON_OPERANDS_H
#define KYBOS_PYTHON_OPERANDS_H

#include "Bindings.h"
#include "kybos/Runtime/Array.h"

namespace kybos::python {

/// An object's memory, or why only a copy of it can be used. It has neither if
/// the object is not an array.
struct Sharing {
  std::optional<Array> array;
  const char *obstacle = nullptr;
};

/// An Array as it is, another library's array over the same memory, or nothing
/// for any other object. What cannot be shared is copied, and is then read-only
/// so that no write is lost.
std::optional<Array> toOperand(nb::handle object);

/// For an array that will be written, so what cannot be shared is refused.
std::optional<Array> toOutput(nb::handle object);

/// As `toOperand`, but NumPy converts whatever else it can, and to any dtype.
Array toArray(nb::handle object, nb::handle dtype = nb::none());

/// As `toArray`, for an array that the user keeps. A copy can be written.
Array toKeptArray(nb::handle object, nb::handle dtype);

} // namespace kybos::python

#endif // KYBOS_PYTHON_OPERANDS_H
