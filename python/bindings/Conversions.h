// Small values, to and from Python. A wrong one throws an error that says why.

#ifndef KYBOS_PYTHON_CONVERSIONS_H
#define KYBOS_PYTHON_CONVERSIONS_H

#include "Bindings.h"
#include "kybos/Runtime/Array.h"
#include "kybos/Runtime/Error.h"

namespace kybos::python {

using Where = Hinted<"str | Device | Queue">;
using DTypeLike = Hinted<"numpy.typing.DTypeLike">;
using ShapeLike = Hinted<"int | collections.abc.Sequence[int]">;

/// The object's C++ value, or null if it is of another class.
template <typename T>
T *valueIf(nb::handle object) {
  static auto *type = reinterpret_cast<PyTypeObject *>(nb::type<T>().ptr());
  if (!PyObject_TypeCheck(object.ptr(), type))
    return nullptr;
  if (!nb::inst_ready(object))
    throw TypeError("the object has not been initialized");
  return nb::inst_ptr<T>(object);
}

/// `__eq__`.
template <typename T>
Hinted<"bool"> isEqual(const T &self, nb::handle other) {
  const T *value = valueIf<T>(other);
  return value ? nb::cast(self == *value) : nb::borrow(Py_NotImplemented);
}

/// `__reduce__` for a class with `__getstate__`, under every pickle protocol.
Any reduceByState(nb::handle self);

std::string typeName(nb::handle object);
/// The TypeError "`what` must be `expected`, not int".
[[noreturn]] void refuseType(std::string_view what, std::string_view expected,
                             nb::handle given);
/// Text that may hold a file's name, in any encoding.
nb::object decode(std::string_view text);

int64_t toInt64(nb::handle object, std::string_view what);
/// ValueError outside [0, 2^64).
uint64_t toUint64(nb::handle object, std::string_view what);
/// An integer or a sequence of them.
Shape toShape(nb::handle object);
nb::object toTuple(const Shape &shape);

DType toDType(nb::handle object);
nb::object toNumpy(DType dtype);
[[noreturn]] void refuseDType(const std::string &name);

/// Nothing if the object is not a number. It keeps its own type, for the
/// runtime to convert, unless it is an integer that only `wanted` can hold.
std::optional<Scalar> toScalar(nb::handle object, DType wanted);
nb::object toNumber(Scalar scalar);

Selector toSelector(nb::handle object);
/// None leaves the choice open.
Placement toPlacement(nb::handle object);

nb::bytes toBytes(std::span<const std::byte> bytes);
std::span<const std::byte> viewBytes(const nb::bytes &bytes);

} // namespace kybos::python

#endif // KYBOS_PYTHON_CONVERSIONS_H
