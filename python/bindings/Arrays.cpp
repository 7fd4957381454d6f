// Array: making one, and views of it.

#include "Conversions.h"
#include "Exchange.h"
#include "Interpreter.h"
#include "Tensors.h"
#include "kybos/Process/FloatModes.h"

namespace kybos::python {
namespace {

Array slice(const Array &array, size_t axis, nb::handle range) {
  Py_ssize_t begin = 0, end = 0, step = 0;
  if (PySlice_Unpack(range.ptr(), &begin, &end, &step) != 0)
    throw nb::python_error();
  return array.slice(axis, begin, end, step);
}

struct Selection {
  Array view;
  bool isElement;
};

/// NumPy's basic indexing.
Selection select(const Array &array, nb::handle key) {
  auto parts = PyTuple_Check(key.ptr()) ? nb::borrow<nb::tuple>(key)
                                        : nb::tuple(nb::make_tuple(key));
  size_t ellipses = 0, indices = 0;
  for (nb::handle part : parts) {
    ellipses += part.is(Py_Ellipsis);
    indices += !part.is(Py_Ellipsis) && !part.is_none();
  }
  if (ellipses > 1)
    throw IndexError("an index can have only one ellipsis");
  if (indices > array.rank())
    throw IndexError("too many indices for an array of rank " +
                     std::to_string(array.rank()));

  // From the last axis, so that an error names an axis as the caller counts.
  Array view = array;
  size_t axis = ellipses ? array.rank() : indices;
  for (size_t i = parts.size(); i-- > 0;) {
    nb::handle part = parts[i];
    if (part.is(Py_Ellipsis))
      axis -= array.rank() - indices;
    else if (part.is_none())
      view = view.insertAxis(axis);
    else if (PySlice_Check(part.ptr()))
      view = slice(view, --axis, part);
    else if (PyIndex_Check(part.ptr()) && !PyBool_Check(part.ptr()) &&
             nb::getattr(part, "ndim", nb::int_(0)).equal(nb::int_(0)))
      view = view.select(--axis, toInt64(part, "an index"));
    else
      throw IndexError("an Array takes integers, slices, ... and None as "
                       "indices, not " +
                       typeName(part) + "; index np.asarray(x) instead");
  }
  return {view, view.rank() == 0 && !ellipses};
}

nb::object onlyElement(const Array &array) {
  if (array.size() != 1)
    throw ValueError("an array of " + std::to_string(array.size()) +
                     " elements is not one number");
  return toNumber(
      callRuntime([&] { return array.get(Shape(array.rank(), 0)); }));
}

Any getItem(const Array &self, const Any &key) {
  auto [view, isElement] = select(self, key);
  if (!isElement)
    return nb::cast(std::move(view));
  nb::object element = onlyElement(view);
  detail::DefaultFloatModes modes;
  return toNumpy(self.dtype()).attr("type")(element);
}

void setItem(const Array &self, const Any &key, const Any &value) {
  Array view = select(self, key).view;
  Array source = toArray(value, toNumpy(self.dtype()));
  noteWrite(self);
  callRuntime([&] { view.copyFrom(source.broadcastTo(view.shape())); });
}

Array asArray(const Any &object, const Hinted<"numpy.typing.DTypeLike"> &dtype,
              const Where &device) {
  Placement on = toPlacement(device);
  if (const auto *given = valueIf<Array>(object); given && !on.queue())
    on = given->device();
  Array array = toKeptArray(object, dtype);
  if (!on.queue() && !array.isHostOperand())
    on = array.device();
  return callRuntime([&] {
    Queue queue = on.queueOrCurrent();
    return array.isHostOperand() && queue.device().backend() == Backend::Native
               ? array.shareWith(queue.device())
               : array.to(queue);
  });
}

Array reshape(const Array &self, const nb::args &extents) {
  Shape shape = toShape(extents.size() == 1 ? nb::handle(extents[0])
                                            : nb::handle(extents));
  if (auto open = std::ranges::find(shape, -1); open != shape.end()) {
    *open = self.size();
    for (const int64_t &extent : shape)
      if (&extent != &*open && extent > 0)
        *open /= extent;
  }
  return callRuntime([&] {
    return (self.isContiguous() ? self : self.copy()).reshape(shape);
  });
}

Array transpose(Array array) {
  for (size_t axis = 0; axis < array.rank() / 2; ++axis)
    array = array.swapAxes(axis, array.rank() - 1 - axis);
  return array;
}

int64_t length(const Array &self) {
  if (self.rank() == 0)
    throw TypeError("an array of no axes has no length");
  return self.shape()[0];
}

Hinted<"collections.abc.Iterator[typing.Any]"> iterate(nb::handle object) {
  const Array &self = *valueIf<Array>(object);
  if (length(self) == 0 || self.rank() > 1)
    return checked(PySeqIter_New(object.ptr()));
  return nb::iter(readIntoNumpy(self));
}

void bindFactories(nb::module_ &module) {
  module.def(
      "asarray", asArray, "obj"_a, "dtype"_a = nb::none(), nb::kw_only(),
      "device"_a = nb::none(),
      R"(Gives `obj` as an `Array`, without a copy where that is possible.

On a native device it shares the memory of a NumPy, PyTorch or JAX array,
and on a CUDA device that of a PyTorch, CuPy or JAX array there. It copies
if `dtype` calls for a conversion, or if the memory is unaligned or
byte-swapped.

Args:
    obj: An array of Kybos or of another library, a list or a number.
    dtype: The type to convert the elements to.
    device: A selector, a `Device` or a `Queue`. Left out, it is that of
        `obj`, or else the current one.

Example:
    >>> kb.asarray([1, 2], kb.f32).tolist()
    [1.0, 2.0])");
  auto bind = [&](const char *name, auto make, const char *help) {
    module.def(
        name,
        [make](const ShapeLike &shapeLike, const DTypeLike &dtypeLike,
               const Where &device) {
          Shape shape = toShape(shapeLike);
          DType dtype = toDType(dtypeLike);
          Placement on = toPlacement(device);
          return callRuntime([&] { return make(shape, dtype, on); });
        },
        "shape"_a, "dtype"_a = "float64", nb::kw_only(),
        "device"_a = nb::none(), help);
  };
  bind("empty", Array::empty, R"(An array whose elements are not yet set.

Args:
    shape: The number of elements, or the extent of each axis.
    dtype: The type of the elements.
    device: A selector, a `Device` or a `Queue`. Left out, it is the current
        one.

Example:
    >>> kb.empty((2, 3), kb.f32).nbytes
    24)");
  bind("zeros", Array::zeros, R"(An array of zeros.

Args:
    shape: The number of elements, or the extent of each axis.
    dtype: The type of the elements.
    device: A selector, a `Device` or a `Queue`. Left out, it is the current
        one.

Example:
    >>> kb.zeros(2, kb.i32).tolist()
    [0, 0])");
  module.def(
      "as_operand", [](const Any &object) { return toArray(object); }, "obj"_a,
      "As `asarray`, but host memory goes wherever the work is.");
}

/// What reads the elements, and so waits for them.
void bindReaders(nb::class_<Array> &arrays) {
  auto inPython = [](const char *name) {
    return
        [name](nb::handle self) { return import("kybos._arrays", name)(self); };
  };
  auto byNumpy = [](int operation) {
    return [operation](const Array &self, nb::handle other) -> Any {
      return checked(PyObject_RichCompare(readIntoNumpy(self).ptr(),
                                          other.ptr(), operation));
    };
  };
  arrays
      .def(
          "wait", [](const Array &self) { callRuntime([&] { self.wait(); }); },
          "Waits for the work that uses the array, and raises its failure.")
      .def(
          "item", [](const Array &self) -> Any { return onlyElement(self); },
          "The only element, as a Python number.")
      .def("tolist",
           [](const Array &self) -> Any {
             nb::object elements = readIntoNumpy(self);
             detail::DefaultFloatModes modes;
             return elements.attr("tolist")();
           })
      .def("__bool__",
           [](const Array &self) { return nb::bool_(onlyElement(self)); })
      .def("__int__",
           [](const Array &self) { return nb::int_(onlyElement(self)); })
      .def("__float__",
           [](const Array &self) { return nb::float_(onlyElement(self)); })
      .def("__iter__", iterate)
      .def("__eq__", byNumpy(Py_EQ), nb::arg().none())
      .def("__ne__", byNumpy(Py_NE), nb::arg().none())
      .def("__repr__", inPython("show"), nb::sig("def __repr__(self) -> str"))
      .def("__reduce__", inPython("reduce"),
           nb::sig("def __reduce__(self) -> tuple[typing.Any, ...]"));
  arrays.attr("__hash__") = nb::none();
}

} // namespace

void bindArrays(nb::module_ &module) {
  nb::class_<Array> arrays(
      module, "Array", nb::sig("class Array(typing.Generic[_Element, _Rank])"),
      R"(An array in a device's memory. Reading it waits for the work that writes it.

`map`, a generator's draws, `asarray`, `empty` and `zeros` make one. It has
NumPy's basic indexing and operators. As an annotation, `kb.Array[kb.f32,
2]` stands for any array of f32 with two axes.

Example:
    >>> x = kb.asarray([1.0, 2.0, 3.0])
    >>> np.asarray(x[1:] * 2).tolist()
    [4.0, 6.0])",
      nb::type_slots(arraySlots()), nb::is_weak_referenceable());
  arrays.def_prop_ro("device", &Array::device)
      .def_prop_ro(
          "shape", [](const Array &self)->Hinted<"tuple[int, ...]"> {
            return toTuple(self.shape());
          })
      .def_prop_ro(
          "dtype", [](const Array &self)->Hinted<"numpy.dtype[typing.Any]"> {
            return toNumpy(self.dtype());
          })
      .def_prop_ro(
          "strides", [](const Array &self)->Hinted<"tuple[int, ...]"> {
            Shape bytes = self.strides();
            for (int64_t &stride : bytes)
              stride *= sizeOf(self.dtype());
            return toTuple(bytes);
          },
          "In bytes, as in NumPy.")
      .def_prop_ro("ndim", &Array::rank)
      .def_prop_ro("size", &Array::size)
      .def_prop_ro(
          "nbytes",
          [](const Array &self) { return self.size() * sizeOf(self.dtype()); })
      .def_prop_ro("is_contiguous", &Array::isContiguous,
                   "Whether the elements lie in row-major order, without gaps.")
      .def_prop_ro("T", transpose, "A view with the axes reversed.")
      .def(
          "reshape", reshape,
          nb::sig("def reshape(self, *shape: int | "
                  "collections.abc.Sequence[int]) -> Array"),
          R"(A view with another shape, or a copy if the array is not contiguous.

Args:
    *shape: The new extents, of which one may be -1.

Example:
    >>> kb.zeros(6).reshape(2, -1).shape
    (2, 3))")
      .def(
          "broadcast_to",
          [](const Array &self, const ShapeLike &shape) {
            return self.broadcastTo(toShape(shape));
          },
          "shape"_a,
          R"(A read-only view that repeats the elements, by NumPy's rules.

Args:
    shape: The shape to repeat the elements to.

Example:
    >>> kb.zeros(3).broadcast_to((2, 3)).shape
    (2, 3))")
      .def(
          "to",
          [](nb::pointer_and_handle<Array> self, const Where &device)
              ->Hinted<"Array"> {
                Placement on = toPlacement(device);
                if (self.p->device() == on.queue()->device())
                  return nb::borrow(self.h);
                return nb::cast(callRuntime([&] { return self.p->to(on); }));
              },
          "device"_a,
          R"(A copy on another device, or this array if it is there already.

Args:
    device: A selector, a `Device` or a `Queue`.

Example:
    >>> on_host = kb.zeros(3).to("native"))")
      .def(
          "copy",
          [](const Array &self) {
            return callRuntime([&] { return self.copy(); });
          },
          "A contiguous copy on the same device.")
      .def("__len__", length)
      .def("__getitem__", getItem, nb::arg().none())
      .def("__setitem__", setItem, nb::arg().none(), nb::arg())
      .def_static("__class_getitem__", [](const Any &subscript) -> Any {
        return import("kybos._types", "ArrayAnnotation")
            .attr("from_subscript")(subscript);
      });
  bindReaders(arrays);
  bindExports(arrays);
  bindFactories(module);
}

} // namespace kybos::python
