#include "Exchange.h"

#include "Conversions.h"
#include "CudaExchange.h"
#include "Interpreter.h"
#include "Tensors.h"
#include "kybos/System/Linux.h"

#include <array>

namespace kybos::python {
namespace {

using Code = nb::dlpack::dtype_code;

/// In the order of DType.
constexpr std::array dlpackCodes{
    Code::Bool, Code::Int,   Code::UInt,  Code::Int,   Code::UInt,
    Code::Int,  Code::UInt,  Code::Float, Code::Float, Code::Int,
    Code::UInt, Code::Float, Code::Bfloat};

/// Nothing for the host's memory.
std::optional<Device> findCard(nb::handle object) {
  nb::object place = object.attr("__dlpack_device__")();
  auto type = toInt64(place[0], "a device type");
  if (type == nb::device::cuda::value ||
      type == nb::device::cuda_managed::value) {
    auto ordinal = static_cast<int>(toInt64(place[1], "a device number"));
    return callRuntime([&] { return cudaDevice(ordinal); });
  }
  if (type != nb::device::cpu::value && type != nb::device::cuda_host::value &&
      type != nb::device::rocm_host::value)
    throw ValueError("a " + typeName(object) +
                     " must be in the host's memory or on a CUDA device; move "
                     "it to the CPU");
  return std::nullopt;
}

/// nanobind would ask for it too, but hide the library's reason for refusing.
nb::object askForCapsule(nb::handle object, const nb::dict &keywords) {
  try {
    return object.attr("__dlpack__")("max_version"_a = nb::make_tuple(1, 0),
                                     **keywords);
  } catch (const nb::python_error &error) {
    if (!error.matches(PyExc_TypeError))
      throw;
  }
  return object.attr("__dlpack__")(**keywords);
}

/// The library makes the stream that it is given wait for its own.
nb::object askForCapsule(nb::handle object, const std::optional<Device> &card) {
  nb::dict keywords;
  if (!card)
    return askForCapsule(object, keywords);
  CudaStreamHandle inlet = callRuntime([&] { return cudaInlet(*card); });
  keywords["stream"] = inlet;
  nb::object capsule = askForCapsule(object, keywords);
  callRuntime([&] { followCudaStream(*card, inlet); });
  return capsule;
}

/// JAX's arrays must never change, but its capsules do not say so.
bool isFromJax(nb::handle object) {
  std::string name = nb::str(object.type().attr("__module__")).c_str();
  return name.starts_with("jax.") || name.starts_with("jaxlib.");
}

bool isNative(const Array &array) {
  return array.isHostOperand() || array.device().backend() == Backend::Native;
}

std::string onlyAsCopy(const Array &array) {
  return "an array on " + array.device().filterString() +
         " reaches the host only as a copy: use .to('native')";
}

/// NumPy tries the buffer protocol first, discards what that raises and then
/// calls `__array__`. A failure that is raised only once must not get lost.
struct DiscardedFailure {
  const void *array = nullptr;
  std::exception_ptr error;
};
thread_local DiscardedFailure discarded;

/// `torch.asarray` takes any buffer for bare bytes, and asks in the same way as
/// a file or a hash, which must still get them.
bool isTorchAskingForBytes(int flags) {
  return (flags & PyBUF_FORMAT) == 0 &&
         PyDict_GetItemString(PyImport_GetModuleDict(), "torch") &&
         detail::isCalledFrom("libtorch_python");
}

int getBuffer(PyObject *self, Py_buffer *view, int flags) {
  view->obj = nullptr;
  discarded = {};
  try {
    const Array &array = *valueIf<Array>(self);
    if (isTorchAskingForBytes(flags)) {
      // PyTorch puts an error of its own in place of ours.
      if (PyErr_WarnEx(PyExc_RuntimeWarning,
                       "PyTorch would read this kybos.Array as bare bytes; use "
                       "torch.from_dlpack(x)",
                       1) == 0)
        PyErr_SetString(PyExc_BufferError, "use torch.from_dlpack(x)");
      return -1;
    }
    if (isNative(array))
      return PyObject_GetBuffer(readIntoNumpy(array).ptr(), view, flags);
    PyErr_SetString(PyExc_BufferError, onlyAsCopy(array).c_str());
  } catch (...) {
    discarded = {nb::inst_ptr<Array>(self), std::current_exception()};
    setError(discarded.error);
  }
  return -1;
}

Hinted<"numpy.typing.NDArray[typing.Any]">
exportToNumpy(const Array &self, const Any &dtype, const Hinted<"bool"> &copy) {
  if (DiscardedFailure last = std::exchange(discarded, {}); last.array == &self)
    std::rethrow_exception(last.error);
  if (!isNative(self) && copy.is(Py_False))
    throw ValueError(onlyAsCopy(self));
  return import("numpy", "asarray")(readIntoNumpy(self), dtype,
                                    "copy"_a = isNative(self) ? nb::handle(copy)
                                                              : nb::none());
}

Hinted<"tuple[int, int]"> dlpackDevice(const Array &self) {
  if (isNative(self))
    return nb::make_tuple(nb::device::cpu::value, 0);
  if (isOnCuda(self))
    return nb::make_tuple(nb::device::cuda::value, cudaOrdinal(self.device()));
  const std::string &filter = self.device().filterString();
  return nb::make_tuple(descriptorOf(self.device().backend()).dlpackDeviceType,
                        std::stoi(filter.substr(filter.rfind(':') + 1)));
}

template <typename Framework>
nb::object viewIn(const Array &array, DType dtype, void *first,
                  int deviceType = nb::device::cpu::value, int number = 0) {
  std::vector<size_t> shape(array.shape().begin(), array.shape().end());
  nb::dlpack::dtype element{
      static_cast<uint8_t>(dlpackCodes[static_cast<size_t>(dtype)]),
      static_cast<uint8_t>(8 * sizeOf(dtype)), 1};
  auto wrap = [&]<typename Tensor>(Tensor) {
    return nb::cast(Tensor(first, shape.size(), shape.data(), nb::cast(array),
                           array.strides().data(), element, deviceType,
                           number));
  };
  return array.isReadOnly() ? wrap(nb::ndarray<Framework, nb::ro>())
                            : wrap(nb::ndarray<Framework>());
}

nb::object viewOnCuda(Array array, bool asCopy, nb::handle stream) {
  std::optional<CudaStreamHandle> consumer = toConsumersStream(stream);
  uint64_t address = callRuntime([&] {
    if (asCopy)
      array = array.copy();
    return lendToCuda(array, consumer);
  });
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  void *first = reinterpret_cast<void *>(address);
  return viewIn<nb::array_api>(array, array.dtype(), first,
                               nb::device::cuda::value,
                               cudaOrdinal(array.device()));
}

Any exportToDlpack(const Array &self, const Any &stream, const Any &maxVersion,
                   const Any &device, const Hinted<"bool"> &copy) {
  bool wantsHost = device.equal(nb::make_tuple(nb::device::cpu::value, 0));
  bool staysOnCuda = isOnCuda(self) && !wantsHost;
  if (!isNative(self) && !staysOnCuda && (!wantsHost || copy.is(Py_False)))
    throw nb::buffer_error(onlyAsCopy(self).c_str());
  // PyTorch aborts the process when it is given a negative stride.
  bool isReversed = std::ranges::any_of(
      self.strides(), [](int64_t stride) { return stride < 0; });
  if (isReversed && copy.is(Py_False))
    throw nb::buffer_error("a reversed view is exported only as a copy");
  if (staysOnCuda)
    return viewOnCuda(self, isReversed || copy.is(Py_True), stream)
        .attr("__dlpack__")("max_version"_a = maxVersion,
                            "dl_device"_a = device);
  nb::object onHost = readIntoNumpy(self);
  // NumPy cannot export this type.
  if (self.dtype() == DType::BF16) {
    if (isReversed || copy.is(Py_True))
      onHost = onHost.attr("copy")();
    Array shared = *toOperand(onHost);
    return viewIn<nb::array_api>(shared, DType::BF16, shared.data())
        .attr("__dlpack__")("stream"_a = stream, "max_version"_a = maxVersion,
                            "dl_device"_a = device);
  }
  return onHost.attr("__dlpack__")(
      "stream"_a = stream, "max_version"_a = maxVersion, "dl_device"_a = device,
      "copy"_a = isReversed ? nb::handle(Py_True) : nb::handle(copy));
}

} // namespace

std::optional<DType> findDType(Code code, size_t bits) {
  for (size_t i = 0; i < dlpackCodes.size(); ++i)
    if (dlpackCodes[i] == code && 8 * sizeOf(static_cast<DType>(i)) == bits)
      return static_cast<DType>(i);
  return std::nullopt;
}

void refuseElements(nb::handle object) {
  refuseDType(
      nb::str(nb::getattr(object, "dtype", nb::str("for these elements")))
          .c_str());
}

static Sharing fromDlpack(nb::handle object) {
  std::optional<Device> card = findCard(object);
  // PyTorch exports such a view without its sign.
  if (nb::hasattr(object, "is_neg") && nb::bool_(object.attr("is_neg")()))
    throw ValueError("the tensor is lazily negated; call resolve_neg() on it");
  nb::object capsule = askForCapsule(object, card);
  nb::ndarray<> writable;
  nb::ndarray<nb::ro> tensor;
  if (nb::try_cast(capsule, writable, false))
    tensor = nb::ndarray<nb::ro>(writable);
  else if (!nb::try_cast(capsule, tensor, false))
    throw TypeError(typeName(object) + ".__dlpack__ gave no DLPack tensor");

  std::optional<DType> dtype =
      findDType(static_cast<Code>(tensor.dtype().code), tensor.dtype().bits);
  if (!dtype || tensor.dtype().lanes != 1)
    refuseElements(object);
  auto address = reinterpret_cast<uintptr_t>(tensor.data());
  if (!card && address % sizeOf(*dtype) != 0)
    return {.obstacle = "its elements are not aligned"};
  nb::capsule owner(new auto(tensor), [](void *held) noexcept {
    delete static_cast<decltype(tensor) *>(held);
  });
  std::shared_ptr<void> watched = watchTensor(object, address, share(owner));
  Shape shape(tensor.shape_ptr(), tensor.shape_ptr() + tensor.ndim());
  Shape strides(tensor.stride_ptr(), tensor.stride_ptr() + tensor.ndim());
  if (card)
    return {wrapCuda(*card, address, std::move(shape), *dtype,
                     std::move(strides), std::move(watched),
                     !writable.is_valid() || isFromJax(object))};
  return {Array::wrap(const_cast<void *>(tensor.data()), std::move(shape),
                      *dtype, std::move(strides), std::move(watched),
                      !writable.is_valid())};
}

Sharing fromOtherProtocols(nb::handle object) {
  return nb::hasattr(object, "__dlpack__") ? fromDlpack(object)
                                           : Sharing{fromCudaInterface(object)};
}

nb::object viewInNumpy(const Array &array) {
  DType known = array.dtype() == DType::BF16 ? DType::U16 : array.dtype();
  // Without the view, NumPy takes 64-bit integers for its distinct `longlong`.
  return viewIn<nb::numpy>(array, known, array.data())
      .attr("view")(toNumpy(array.dtype()));
}

nb::object readIntoNumpy(const Array &array) {
  if (isNative(array)) {
    callRuntime([&] { array.wait(); });
    return viewInNumpy(array);
  }
  nb::object copy =
      import("numpy", "empty")(toTuple(array.shape()), toNumpy(array.dtype()));
  Array onHost = *toOperand(copy);
  callRuntime([&] { onHost.copyFrom(array); });
  return copy;
}

const PyType_Slot *arraySlots() {
  static const std::array<PyType_Slot, 2> slots{
      {{Py_bf_getbuffer, reinterpret_cast<void *>(getBuffer)}, {}}};
  return slots.data();
}

void bindExports(nb::class_<Array> &arrays) {
  arrays
      .def("__array__", exportToNumpy, "dtype"_a = nb::none(),
           "copy"_a = nb::none())
      .def("__dlpack__", exportToDlpack, nb::kw_only(), "stream"_a = nb::none(),
           "max_version"_a = nb::none(), "dl_device"_a = nb::none(),
           "copy"_a = nb::none())
      .def("__dlpack_device__", dlpackDevice)
      .def_prop_ro("__cuda_array_interface__", toCudaInterface);
}

} // namespace kybos::python
