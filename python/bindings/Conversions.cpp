#include "Conversions.h"

#include "Interpreter.h"
#include "kybos/Process/FloatModes.h"

#include <array>

namespace kybos::python {

/// In the order of DType.
static constexpr std::array numpyNames{
    "bool",    "int8",    "uint8", "int32",  "uint32",  "int64",   "uint64",
    "float32", "float64", "int16", "uint16", "float16", "bfloat16"};

Any reduceByState(nb::handle self) {
  return nb::make_tuple(import("copyreg", "__newobj__"),
                        nb::make_tuple(self.type()),
                        self.attr("__getstate__")());
}

std::string typeName(nb::handle object) {
  return nb::cast<std::string>(object.type().attr("__name__"));
}

void refuseType(std::string_view what, std::string_view expected,
                nb::handle given) {
  throw TypeError(std::string(what) + " must be " + std::string(expected) +
                  ", not " + typeName(given));
}

nb::object decode(std::string_view text) {
  return checked(
      PyUnicode_DecodeUTF8(text.data(), text.size(), "backslashreplace"));
}

/// A masked number would give whatever lies under its mask.
static void refuseIfMasked(nb::handle number) {
  static const nb::handle arrays = import("numpy", "ndarray").release();
  if (!number.type().is(arrays) && nb::isinstance(number, arrays))
    import("kybos._operands", "refuse_missing")(number);
}

static nb::object toIndex(nb::handle object, std::string_view what) {
  if (PyLong_CheckExact(object.ptr()))
    return nb::borrow(object);
  refuseIfMasked(object);
  if (!PyIndex_Check(object.ptr()))
    refuseType(what, "an integer", object);
  return checked(PyNumber_Index(object.ptr()));
}

static std::optional<int64_t> fitSigned(nb::handle integer) {
  int overflows = 0;
  int64_t value = PyLong_AsLongLongAndOverflow(integer.ptr(), &overflows);
  return overflows ? std::nullopt : std::optional(value);
}

static std::optional<uint64_t> fitUnsigned(nb::handle integer) {
  uint64_t value = PyLong_AsUnsignedLongLong(integer.ptr());
  if (value != UINT64_MAX || !PyErr_Occurred())
    return value;
  PyErr_Clear();
  return std::nullopt;
}

int64_t toInt64(nb::handle object, std::string_view what) {
  nb::object integer = toIndex(object, what);
  if (std::optional<int64_t> value = fitSigned(integer))
    return *value;
  throw OverflowError(std::string(what) + " must fit in i64, and " +
                      nb::str(integer).c_str() + " does not");
}

uint64_t toUint64(nb::handle object, std::string_view what) {
  nb::object integer = toIndex(object, what);
  if (std::optional<uint64_t> value = fitUnsigned(integer))
    return *value;
  throw ValueError(std::string(what) + " must be in [0, 2**64), not " +
                   nb::str(integer).c_str());
}

Shape toShape(nb::handle object) {
  if (!PySequence_Check(object.ptr()))
    return {toInt64(object, "a shape that is not a sequence")};
  Shape shape;
  for (nb::handle extent : object)
    shape.push_back(toInt64(extent, "each extent of a shape"));
  return shape;
}

nb::object toTuple(const Shape &shape) {
  nb::list extents;
  for (int64_t extent : shape)
    extents.append(extent);
  return nb::tuple(extents);
}

nb::object toNumpy(DType dtype) {
  static std::array<nb::handle, numpyNames.size()> made;
  auto index = static_cast<size_t>(dtype);
  if (!made[index]) {
    // NumPy knows the name once this package is loaded.
    if (dtype == DType::BF16)
      import("ml_dtypes", "bfloat16");
    made[index] = import("numpy", "dtype")(numpyNames[index]).release();
  }
  return nb::borrow(made[index]);
}

void refuseDType(const std::string &name) {
  std::string known;
  for (const char *numpyName : numpyNames)
    known += (known.empty() ? "" : ", ") + std::string(numpyName);
  throw TypeError("Kybos has no dtype " + name + "; it has " + known);
}

DType toDType(nb::handle object) {
  nb::object dtype = import("numpy", "dtype")(object);
  for (size_t i = 0; i < numpyNames.size(); ++i)
    if (dtype.equal(toNumpy(static_cast<DType>(i))))
      return static_cast<DType>(i);
  refuseDType(nb::str(dtype).c_str());
}

static Scalar fromInteger(nb::handle integer, DType wanted) {
  if (std::optional<int64_t> value = fitSigned(integer))
    return *value;
  if (std::optional<uint64_t> value = fitUnsigned(integer))
    return *value;
  double rounded = PyLong_AsDouble(integer.ptr());
  bool isFinite = !PyErr_Occurred();
  PyErr_Clear();
  if (isFloat(wanted) && isFinite)
    return rounded;
  throw OverflowError("the integer does not fit in " +
                      std::string(toString(wanted)));
}

static std::optional<Scalar> fromBuiltIn(nb::handle object, DType wanted) {
  if (PyFloat_Check(object.ptr()))
    return PyFloat_AsDouble(object.ptr());
  if (PyBool_Check(object.ptr()))
    return object.is(Py_True);
  if (PyLong_Check(object.ptr()))
    return fromInteger(object, wanted);
  return std::nullopt;
}

std::optional<Scalar> toScalar(nb::handle object, DType wanted) {
  if (std::optional<Scalar> scalar = fromBuiltIn(object, wanted))
    return scalar;
  refuseIfMasked(object);
  detail::DefaultFloatModes modes;
  // NumPy's scalars, and any library's arrays of no axes.
  if (nb::object rank = nb::getattr(object, "ndim", nb::none());
      !rank.is_none())
    return rank.equal(nb::int_(0)) ? fromBuiltIn(object.attr("item")(), wanted)
                                   : std::nullopt;
  if (PyIndex_Check(object.ptr()))
    return fromInteger(checked(PyNumber_Index(object.ptr())), wanted);
  if (nb::hasattr(object, "__float__"))
    return fromBuiltIn(checked(PyNumber_Float(object.ptr())), wanted);
  return std::nullopt;
}

nb::object toNumber(Scalar scalar) {
  if (scalar.dtype() == DType::Bool)
    return nb::cast(scalar.as<bool>());
  if (isFloat(scalar.dtype()) || isHalf(scalar.dtype()))
    return nb::cast(scalar.as<double>());
  return scalar.dtype() == DType::U64 ? nb::cast(scalar.as<uint64_t>())
                                      : nb::cast(scalar.as<int64_t>());
}

Selector toSelector(nb::handle object) {
  if (const auto *device = valueIf<Device>(object))
    return device->filterString();
  if (!PyUnicode_Check(object.ptr()))
    refuseType("a selector", "a string such as 'gpu,cpu'", object);
  return nb::cast<std::string>(object);
}

Placement toPlacement(nb::handle object) {
  if (!object || object.is_none())
    return {};
  if (const auto *queue = valueIf<Queue>(object))
    return *queue;
  if (const auto *device = valueIf<Device>(object))
    return *device;
  if (!PyUnicode_Check(object.ptr()))
    refuseType("a device", "a selector string, a Device or a Queue", object);
  Selector selector = toSelector(object);
  return callRuntime([&] { return Placement(selector); });
}

nb::bytes toBytes(std::span<const std::byte> bytes) {
  return nb::bytes(bytes.data(), bytes.size());
}

std::span<const std::byte> viewBytes(const nb::bytes &bytes) {
  return {static_cast<const std::byte *>(bytes.data()), bytes.size()};
}

} // namespace kybos::python
