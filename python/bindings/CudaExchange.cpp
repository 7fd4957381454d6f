#include "CudaExchange.h"

#include "Conversions.h"
#include "Interpreter.h"

namespace kybos::python {

std::optional<CudaStreamHandle> toConsumersStream(nb::handle stream) {
  if (stream.is_none())
    return 0;
  if (stream.equal(nb::int_(-1)))
    return std::nullopt;
  return toUint64(stream, "a stream");
}

static Shape toElementStrides(nb::handle bytes, const Shape &shape,
                              DType dtype) {
  Shape strides = bytes.is_none() ? Shape() : toShape(bytes);
  auto size = static_cast<int64_t>(sizeOf(dtype));
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    if (axis < shape.size() && shape[axis] > 1 && strides[axis] % size != 0)
      throw ValueError("its strides are not whole elements; pass a copy");
    strides[axis] /= size;
  }
  return strides;
}

std::optional<Array> fromCudaInterface(nb::handle object) {
  if (!nb::hasattr(object, "__cuda_array_interface__"))
    return std::nullopt;
  nb::object interface = object.attr("__cuda_array_interface__");
  auto optional = [&](const char *key) { return interface.attr("get")(key); };
  auto required = [&](const char *key) {
    nb::object value = optional(key);
    if (value.is_none())
      throw TypeError(typeName(object) + ".__cuda_array_interface__ has no '" +
                      key + "'");
    return value;
  };
  if (!optional("mask").is_none())
    throw TypeError("its mask would be ignored; pass an array without one");
  DType dtype = toDType(required("typestr"));
  Shape shape = toShape(required("shape"));
  Shape strides = toElementStrides(optional("strides"), shape, dtype);
  nb::object data = required("data");
  uint64_t address = toUint64(data[0], "an array's address");
  auto isReadOnly = static_cast<bool>(nb::bool_(data[1]));
  std::optional<CudaStreamHandle> stream;
  if (nb::object given = optional("stream"); !given.is_none())
    stream = toUint64(given, "a stream");

  Reference owner = share(object);
  return callRuntime([&] {
    // An empty array has no address, and so no device.
    if (address == 0)
      return Array::wrap(nullptr, shape, dtype, {}, nullptr, isReadOnly);
    Device device = cudaDeviceAt(address);
    if (stream)
      followCudaStream(device, *stream);
    return wrapCuda(device, address, shape, dtype, strides, owner, isReadOnly);
  });
}

Hinted<"dict[str, typing.Any]"> toCudaInterface(const Array &array) {
  if (!isOnCuda(array))
    throw nb::attribute_error(("an array on " + array.device().filterString() +
                               " has no __cuda_array_interface__")
                                  .c_str());
  uint64_t address = callRuntime([&] { return lendToCuda(array); });
  Shape strides = array.strides();
  for (int64_t &stride : strides)
    stride *= static_cast<int64_t>(sizeOf(array.dtype()));
  nb::dict interface;
  interface["shape"] = toTuple(array.shape());
  interface["typestr"] = toNumpy(array.dtype()).attr("str");
  interface["data"] =
      nb::make_tuple(array.size() == 0 ? 0 : address, array.isReadOnly());
  interface["strides"] = array.isContiguous() ? nb::none() : toTuple(strides);
  // The work on it is done.
  interface["stream"] = nb::none();
  interface["version"] = 3;
  return nb::object(interface);
}

} // namespace kybos::python
