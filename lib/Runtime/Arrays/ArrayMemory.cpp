#include "Arrays/ArrayMemory.h"

#include "Arrays/Buffer.h"
#include "Arrays/DeviceMemory.h"
#include "Contract/Dispatch.h"
#include "Support/Text.h"

#include <algorithm>
#include <cstdlib>

using namespace kybos;
using namespace kybos::detail;

namespace {

/// Elements that the host can address.
struct View {
  std::byte *first;
  const int64_t *strides;
};

template <size_t ElementSize>
void copyStrided(std::span<const int64_t> shape, View to, View from) {
  constexpr auto size = static_cast<int64_t>(ElementSize);
  if (shape.empty()) {
    std::memcpy(to.first, from.first, size);
    return;
  }
  int64_t toStep = *to.strides * size;
  int64_t fromStep = *from.strides * size;
  if (shape.size() > 1)
    for (int64_t i = 0; i < shape[0]; ++i)
      copyStrided<ElementSize>(shape.subspan(1),
                               {to.first + i * toStep, to.strides + 1},
                               {from.first + i * fromStep, from.strides + 1});
  else if (toStep == size && fromStep == size)
    std::memcpy(to.first, from.first, shape[0] * size);
  else
    for (int64_t i = 0; i < shape[0]; ++i)
      std::memcpy(to.first + i * toStep, from.first + i * fromStep, size);
}

/// The most bytes of a device's memory that a copy holds on the host at once.
constexpr size_t maxWindowBytes = 16 << 20;
/// Moving this many bytes takes about as long as starting another transfer.
constexpr size_t widestGapBytes = 128 << 10;

bool isRemote(const Array &array) { return !array.memory().hostData(); }

size_t bytesOf(const Array &array) {
  return array.size() * sizeOf(array.dtype());
}

/// The bytes that an array spans: in place, or in a copy on the host.
class Window {
public:
  explicit Window(const Array &array)
      : array(array), range(byteRangeOf(array)) {
    if (isRemote(array))
      copy = ProcessMemory::allocate(range.length, false);
    data = copy ? copy->hostData() : array.memory().hostData() + range.offset;
  }

  void fetch() const {
    if (copy)
      array.memory().read(range.offset, bytes());
  }
  void store() const {
    if (copy)
      array.memory().write(range.offset, bytes());
  }
  std::span<std::byte> bytes() const { return {data, range.length}; }
  View view() const {
    return {data + (array.offset() * sizeOf(array.dtype()) - range.offset),
            array.strides().data()};
  }

private:
  const Array &array;
  ByteRange range;
  std::unique_ptr<Memory> copy;
  std::byte *data;
};

/// The axis along which to halve a remote array that spans too much, or whose
/// parts lie too far apart, to move in one transfer.
std::optional<size_t> findAxisToSplit(const Array &array) {
  std::optional<size_t> widest;
  auto stride = [&](size_t axis) { return std::abs(array.strides()[axis]); };
  for (size_t axis = 0; axis < array.rank(); ++axis)
    if (array.shape()[axis] > 1 && (!widest || stride(axis) > stride(*widest)))
      widest = axis;
  if (!widest)
    return std::nullopt;
  size_t step = stride(*widest) * sizeOf(array.dtype());
  size_t part = byteRangeOf(array.select(*widest, 0)).length;
  if (byteRangeOf(array).length > maxWindowBytes ||
      step > part + widestGapBytes)
    return widest;
  return std::nullopt;
}

/// The two do not overlap. If both are remote, both are contiguous.
void copyApart(const Array &destination, const Array &source) {
  bool isPlain = destination.isContiguous() && source.isContiguous();
  if (isPlain && !isRemote(destination))
    return source.memory().read(byteRangeOf(source).offset,
                                Window(destination).bytes());
  if (isPlain && !isRemote(source))
    return destination.memory().write(byteRangeOf(destination).offset,
                                      Window(source).bytes());

  const Array &remote = isRemote(source) ? source : destination;
  if (auto axis = isRemote(remote) ? findAxisToSplit(remote) : std::nullopt) {
    int64_t half = remote.shape()[*axis] / 2;
    copyApart(destination.slice(*axis, 0, half), source.slice(*axis, 0, half));
    copyApart(destination.slice(*axis, half, {}),
              source.slice(*axis, half, {}));
    return;
  }

  Window from(source);
  from.fetch();
  if (isPlain)
    return destination.memory().write(byteRangeOf(destination).offset,
                                      from.bytes());
  Window to(destination);
  if (bool hasGaps = to.bytes().size() != bytesOf(destination); hasGaps)
    to.fetch();
  dispatch(isHalf(source.dtype()) ? DType::U16 : source.dtype(),
           [&]<typename T>(T) {
             copyStrided<sizeof(T)>(source.shape(), to.view(), from.view());
           });
  to.store();
}

} // namespace

std::unique_ptr<Memory> ProcessMemory::allocate(size_t bytes, bool zeroed) {
  // Unlike an aligned allocation, calloc leaves fresh pages untouched.
  constexpr size_t alignment = 64;
  size_t space = bytes + alignment;
  void *block = zeroed ? std::calloc(space, 1) : std::malloc(space);
  if (!block)
    throw OutOfMemoryError(
        concat("cannot allocate ", bytes, " bytes of host memory"));
  std::shared_ptr<void> owner(block, [](void *data) { std::free(data); });
  std::align(alignment, bytes, block, space);
  return std::make_unique<ProcessMemory>(static_cast<std::byte *>(block),
                                         std::move(owner));
}

Footprint detail::footprintOf(const Shape &shape, const Shape &strides,
                              DType dtype) {
  if (std::ranges::count(shape, 0) != 0)
    return {};
  Footprint footprint{0, 1};
  bool overflows = false;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    int64_t reach = 0;
    overflows |= __builtin_mul_overflow(shape[axis] - 1, strides[axis], &reach);
    int64_t &side = reach < 0 ? footprint.begin : footprint.end;
    overflows |= __builtin_add_overflow(side, reach, &side);
  }
  int64_t size = 0;
  if (overflows ||
      __builtin_sub_overflow(footprint.end, footprint.begin, &size) ||
      __builtin_mul_overflow(size, sizeOf(dtype), &size))
    throw ValueError(
        concat("the strides ", describe(strides), " reach beyond any memory"));
  return footprint;
}

ByteRange detail::byteRangeOf(const Array &array) {
  auto [begin, end] =
      footprintOf(array.shape(), array.strides(), array.dtype());
  size_t size = sizeOf(array.dtype());
  return {(array.offset() + begin) * size, (end - begin) * size};
}

Shape detail::rowMajorStrides(const Shape &shape) {
  Shape strides(shape.size());
  int64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride *= std::max<int64_t>(shape[axis], 1);
  }
  return strides;
}

std::string detail::describe(const Shape &shape) {
  return concat("(", join(shape), shape.size() == 1 ? ",)" : ")");
}

bool detail::overlap(const Array &first, const Array &second) {
  // Borrowed memory on a GPU has an address, which anything there may share.
  bool haveAddresses =
      isRemote(first) == isRemote(second) &&
      (!isRemote(first) || ((isBorrowed(first) || isBorrowed(second)) &&
                            first.device() == second.device()));
  if (&first.memory() != &second.memory() && !haveAddresses)
    return false;
  auto extentOf = [](const Array &array) {
    auto [offset, length] = byteRangeOf(array);
    offset += isRemote(array)
                  ? array.memory().handle()
                  : reinterpret_cast<uintptr_t>(array.memory().hostData());
    return std::pair(offset, offset + length);
  };
  auto [begin, end] = extentOf(first);
  auto [otherBegin, otherEnd] = extentOf(second);
  return begin < otherEnd && otherBegin < end;
}

void detail::copyElements(const Array &destination, const Array &source) {
  if (destination.size() == 0)
    return;
  bool isPlain = destination.isContiguous() && source.isContiguous();
  bool overlaps = overlap(destination, source);
  if (isPlain && !overlaps &&
      destination.memory().copyOnDevice(
          byteRangeOf(destination).offset, source.memory(),
          byteRangeOf(source).offset, bytesOf(source)))
    return;
  if (auto *memory = dynamic_cast<DeviceMemory *>(&destination.memory());
      memory && memory->copyElementsOnDevice(destination, source, overlaps))
    return;
  if (!overlaps && (isPlain || !isRemote(destination) || !isRemote(source)))
    return copyApart(destination, source);

  std::unique_ptr<Memory> memory =
      ProcessMemory::allocate(bytesOf(source), false);
  Array between =
      Array::wrap(memory->hostData(), source.shape(), source.dtype());
  copyApart(between, source);
  copyApart(destination, between);
}
