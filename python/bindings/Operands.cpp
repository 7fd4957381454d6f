#include "Operands.h"

#include "Conversions.h"
#include "Exchange.h"
#include "Interpreter.h"
#include "Tensors.h"
#include "kybos/Process/FloatModes.h"

namespace kybos::python {
namespace {

/// Reads a format of the `struct` module, without its byte order.
std::optional<DType> findElement(std::string_view format, size_t size) {
  using Code = nb::dlpack::dtype_code;
  for (auto [letters, code] : {std::pair{"efd", Code::Float},
                               {"bhilqn", Code::Int},
                               {"BHILQN", Code::UInt},
                               {"?", Code::Bool}})
    if (format.size() == 1 && format.find_first_of(letters) == 0)
      return findDType(code, 8 * size);
  return std::nullopt;
}

class Buffer {
public:
  explicit Buffer(nb::handle memory) {
    if (PyObject_GetBuffer(memory.ptr(), &view, PyBUF_FULL_RO) != 0)
      throw nb::python_error();
  }
  Buffer(const Buffer &) = delete;
  Buffer &operator=(const Buffer &) = delete;
  ~Buffer() { PyBuffer_Release(&view); }

  Py_buffer view{};
};

void refuseMaskedArray(nb::handle object) {
  static const nb::handle plain = import("numpy", "ndarray").release();
  if (!object.type().is(plain) && nb::isinstance(object, plain) &&
      nb::isinstance(object, import("numpy.ma", "MaskedArray")))
    throw TypeError("its mask would be ignored; pass its .filled(...)");
}

Sharing shareBuffer(nb::handle object, std::optional<DType> dtype = {}) {
  refuseMaskedArray(object);
  nb::object memory = nb::steal(PyMemoryView_FromObject(object.ptr()));
  if (!memory) {
    if (!PyErr_ExceptionMatches(PyExc_Exception))
      throw nb::python_error();
    PyErr_Clear();
    // The buffer protocol has no letter for it.
    if (nb::str(nb::getattr(object, "dtype", nb::none()))
            .equal(nb::str("bfloat16")))
      return shareBuffer(object.attr("view")("uint16"), DType::BF16);
    return {};
  }
  Buffer buffer(memory);
  const Py_buffer &view = buffer.view;
  std::string_view format = view.format;
  bool isSwapped = format.find_first_of(">!") == 0 && view.itemsize > 1;
  if (format.find_first_of("@=<>!") == 0)
    format.remove_prefix(1);
  if (!dtype)
    dtype = findElement(format, view.itemsize);
  if (!dtype || view.suboffsets)
    refuseElements(object);
  if (isSwapped)
    return {.obstacle = "its bytes are not in this machine's order"};

  Shape shape(view.shape, view.shape + view.ndim);
  Shape strides(view.strides, view.strides + view.ndim);
  bool isAligned = reinterpret_cast<uintptr_t>(view.buf) % view.itemsize == 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    isAligned &= shape[axis] <= 1 || strides[axis] % view.itemsize == 0;
    strides[axis] /= view.itemsize;
  }
  if (!isAligned && view.len != 0)
    return {.obstacle = "its elements are not aligned"};
  return {Array::wrap(view.buf, std::move(shape), *dtype, std::move(strides),
                      share(memory), view.readonly)};
}

Sharing shareMemory(nb::handle object) {
  if (const auto *array = valueIf<Array>(object))
    return {*array};
  if (PyObject_CheckBuffer(object.ptr()))
    if (Sharing found = shareBuffer(object); found.array || found.obstacle)
      return found;
  if (Sharing found = fromOtherProtocols(object); found.array || found.obstacle)
    return found;
  // NumPy's scalars have the method too.
  if (nb::hasattr(object, "__array__") && nb::hasattr(object, "__len__"))
    return {.obstacle = "it does not lend its memory"};
  return {};
}

Array readThroughNumpy(nb::handle object, nb::handle dtype, bool isReadOnly) {
  detail::DefaultFloatModes modes;
  nb::object elements = import("kybos._operands", "read")(object, dtype);
  toDType(elements.attr("dtype"));
  Array array = shareBuffer(elements).array.value();
  return isReadOnly ? array.broadcastTo(array.shape()) : array;
}

Array convert(nb::handle object, nb::handle dtype, bool isKept) {
  if (!dtype.is_none())
    toDType(dtype);
  Sharing found;
  try {
    found = shareMemory(object);
  } catch (const TypeError &) {
    if (dtype.is_none())
      throw;
  }
  if (found.array &&
      (dtype.is_none() || found.array->dtype() == toDType(dtype)))
    return *found.array;
  // NumPy cannot read another library's array on a GPU.
  if (found.array && !found.array->isHostOperand())
    return readThroughNumpy(nb::cast(*found.array), dtype, false);
  return readThroughNumpy(object, dtype, found.obstacle && !isKept);
}

} // namespace

std::optional<Array> toOperand(nb::handle object) {
  Sharing found = shareMemory(object);
  if (found.obstacle)
    return readThroughNumpy(object, nb::none(), true);
  return std::move(found.array);
}

std::optional<Array> toOutput(nb::handle object) {
  Sharing found = shareMemory(object);
  if (found.obstacle)
    throw ValueError("this " + typeName(object) +
                     " cannot be written in place, as " + found.obstacle +
                     "; pass kb.asarray(x).copy(), and read the result there");
  if (found.array)
    noteWrite(*found.array);
  return std::move(found.array);
}

Array toArray(nb::handle object, nb::handle dtype) {
  return convert(object, dtype, false);
}

Array toKeptArray(nb::handle object, nb::handle dtype) {
  return convert(object, dtype, true);
}

} // namespace kybos::python
