// Making arrays and views of them.

#include "kybos/Runtime/Array.h"

#include "Arrays/ArrayMemory.h"
#include "Arrays/Buffer.h"
#include "Support/Text.h"
#include "kybos/Runtime/Error.h"

#include <algorithm>
#include <numeric>

using namespace kybos;
using namespace kybos::detail;

/// The size in bytes. Empty axes count as 1 in the check, as they do in
/// strides.
static int64_t checkShape(const Shape &shape, DType dtype) {
  if (shape.size() > maxRank)
    throw ValueError(concat("an array can have at most ", maxRank,
                            " axes, not ", shape.size()));
  auto bytes = static_cast<int64_t>(sizeOf(dtype));
  for (int64_t extent : shape) {
    if (extent < 0)
      throw ValueError(
          concat("the shape ", describe(shape), " has a negative extent"));
    if (__builtin_mul_overflow(bytes, std::max<int64_t>(extent, 1), &bytes))
      throw OutOfMemoryError(concat("an array of shape ", describe(shape),
                                    " is larger than any memory"));
  }
  return std::ranges::count(shape, 0) == 0 ? bytes : 0;
}

/// A failed access reads one element even of an empty array.
static constexpr int64_t smallestAllocation = sizeof(uint64_t);

static std::shared_ptr<Buffer> allocate(const Placement &on, int64_t bytes,
                                        bool zeroed) {
  Device device = on.queueOrCurrent().device();
  return std::make_shared<Buffer>(Buffer{
      device,
      device.driver().allocate(std::max(bytes, smallestAllocation), zeroed),
      bytes});
}

static void checkAxis(size_t axis, size_t rank) {
  if (axis >= rank)
    throw IndexError(concat("an array of rank ", rank, " has no axis ", axis));
}

Array::Array(std::shared_ptr<Buffer> state, DType dtype, Shape shape)
    : state(std::move(state)), extents(std::move(shape)),
      steps(rowMajorStrides(extents)), type(dtype) {}

Array Array::empty(Shape shape, DType dtype, const Placement &on) {
  auto buffer = allocate(on, checkShape(shape, dtype), false);
  return {std::move(buffer), dtype, std::move(shape)};
}

Array Array::zeros(Shape shape, DType dtype, const Placement &on) {
  auto buffer = allocate(on, checkShape(shape, dtype), true);
  return {std::move(buffer), dtype, std::move(shape)};
}

Array Array::fromHost(std::span<const std::byte> elements, Shape shape,
                      DType dtype, const Placement &on) {
  Array array = empty(std::move(shape), dtype, on);
  array.checkByteCount(elements.size());
  if (!elements.empty())
    array.memory().write(0, elements);
  return array;
}

Array Array::wrap(void *data, Shape shape, DType dtype, Shape strides,
                  std::shared_ptr<void> owner, bool readOnly) {
  bool isEmpty = checkShape(shape, dtype) == 0;
  if (!strides.empty() && strides.size() != shape.size())
    throw ValueError(concat("the strides ", describe(strides),
                            " do not fit the shape ", describe(shape)));
  auto size = static_cast<int64_t>(sizeOf(dtype));
  if (!isEmpty && (!data || reinterpret_cast<uintptr_t>(data) % size != 0))
    throw ValueError(concat("the memory of a ", toString(dtype), " array must ",
                            "exist and be aligned to ", size, " bytes"));

  Array array(std::make_shared<Buffer>(), dtype, std::move(shape));
  array.readOnly = readOnly;
  array.state->isBorrowed = true;
  if (isEmpty) {
    array.state->memory = ProcessMemory::allocate(smallestAllocation, true);
    return array;
  }
  if (!strides.empty())
    array.steps = std::move(strides);
  auto [begin, end] = footprintOf(array.extents, array.steps, dtype);
  array.start = -begin;
  array.state->bytes = (end - begin) * size;
  array.state->memory = std::make_unique<ProcessMemory>(
      static_cast<std::byte *>(data) + begin * size, std::move(owner));
  return array;
}

Array Array::shareWith(const Device &device) const {
  if (!isHostOperand() || device.backend() != Backend::Native)
    throw ValueError("only a host operand can be shared, with a native device");
  Array shared = *this;
  shared.state = std::make_shared<Buffer>(Buffer{
      device, std::make_unique<ProcessMemory>(memory().hostData(), state),
      state->bytes});
  shared.state->isBorrowed = true;
  return shared;
}

Device Array::device() const {
  return state->device ? *state->device : Device("native");
}

int64_t Array::size() const {
  return std::accumulate(extents.begin(), extents.end(), int64_t{1},
                         std::multiplies());
}

bool Array::isContiguous() const {
  int64_t expected = 1;
  for (size_t axis = rank(); axis-- > 0; expected *= extents[axis])
    if (extents[axis] != 1 && steps[axis] != expected)
      return size() == 0;
  return true;
}

bool Array::isHostOperand() const { return !state->device; }
Memory &Array::memory() const { return *state->memory; }

void *Array::data() const {
  std::byte *base = memory().hostData();
  if (!base)
    throw DeviceError(concat("the host cannot address the memory of ",
                             device().filterString()));
  return base + start * sizeOf(type);
}

Array Array::slice(size_t axis, std::optional<int64_t> begin,
                   std::optional<int64_t> end, int64_t step) const {
  checkAxis(axis, rank());
  if (step == 0)
    throw ValueError("a slice's step cannot be zero");
  int64_t extent = extents[axis];
  int64_t low = step > 0 ? 0 : -1;
  int64_t high = low + extent;
  auto place = [&](int64_t index) {
    return std::clamp(index < 0 ? index + extent : index, low, high);
  };
  int64_t first = begin ? place(*begin) : step > 0 ? low : high;
  int64_t last = end ? place(*end) : step > 0 ? high : low;
  bool isEmpty = step > 0 ? first >= last : first <= last;

  Array view = *this;
  view.extents[axis] =
      isEmpty ? 0 : (last - first + (step > 0 ? -1 : 1)) / step + 1;
  if (view.extents[axis] > 1)
    view.steps[axis] *= step;
  // An empty view keeps an offset that is known to be readable.
  if (view.size() != 0)
    view.start += first * steps[axis];
  return view;
}

Array Array::select(size_t axis, int64_t index) const {
  checkAxis(axis, rank());
  int64_t extent = extents[axis];
  if (index < -extent || index >= extent)
    throw IndexError(concat("index ", index, " is out of range for axis ", axis,
                            " (size ", extent, ")"));
  Array view = *this;
  if (size() != 0)
    view.start += (index < 0 ? index + extent : index) * steps[axis];
  view.extents.erase(view.extents.begin() + axis);
  view.steps.erase(view.steps.begin() + axis);
  return view;
}

Array Array::insertAxis(size_t axis) const {
  if (axis != rank())
    checkAxis(axis, rank());
  Array view = *this;
  view.extents.insert(view.extents.begin() + axis, 1);
  view.steps.insert(view.steps.begin() + axis, 0);
  checkShape(view.extents, type);
  return view;
}

Array Array::swapAxes(size_t first, size_t second) const {
  checkAxis(std::max(first, second), rank());
  Array view = *this;
  std::swap(view.extents[first], view.extents[second]);
  std::swap(view.steps[first], view.steps[second]);
  return view;
}

Array Array::reshape(Shape shape) const {
  if (checkShape(shape, type) != checkShape(extents, type))
    throw ValueError(
        concat("cannot reshape ", describe(extents), " to ", describe(shape)));
  if (!isContiguous())
    throw ValueError("only a contiguous array can be reshaped; copy it first");
  Array view = *this;
  view.steps = rowMajorStrides(shape);
  view.extents = std::move(shape);
  return view;
}

Array Array::reinterpret(DType dtype) const {
  if (sizeOf(dtype) != sizeOf(type))
    throw TypeError(concat("cannot reinterpret ", toString(type), " as ",
                           toString(dtype), ", whose size differs"));
  Array view = *this;
  view.type = dtype;
  return view;
}

Array Array::broadcastTo(Shape shape) const {
  checkShape(shape, type);
  Array view = *this;
  view.steps.assign(shape.size(), 0);
  for (size_t back = 1; back <= rank(); ++back) {
    int64_t extent = extents[rank() - back];
    if (rank() > shape.size() ||
        (extent != 1 && extent != shape[shape.size() - back]))
      throw ValueError(concat("cannot broadcast ", describe(extents), " to ",
                              describe(shape)));
    if (extent != 1)
      view.steps[shape.size() - back] = steps[rank() - back];
  }
  view.extents = std::move(shape);
  view.readOnly = true;
  return view;
}

void Array::checkByteCount(size_t bytes) const {
  if (bytes != size() * sizeOf(type))
    throw ValueError(concat("a ", toString(type), " array of shape ",
                            describe(extents), " has ", size() * sizeOf(type),
                            " bytes, not ", bytes));
}
