#include "ArrayMemory.h"

#include "Support/Dispatch.h"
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

/// The bytes that an array spans: in place, or in a copy on the host.
class Window {
public:
  explicit Window(const Array &array) : array(array) {
    auto size = static_cast<int64_t>(sizeOf(array.dtype()));
    auto [begin, end] =
        footprintOf(array.shape(), array.strides(), array.dtype());
    offset = (array.offset() + begin) * size;
    length = (end - begin) * size;
    firstElement = -begin * size;
    if (std::byte *base = array.memory().hostData())
      data = base + offset;
  }

  bool isAddressable() const { return data != nullptr; }
  bool overlaps(const Window &other) const {
    return data && other.data && std::less()(data, other.data + other.length) &&
           std::less()(other.data, data + length);
  }
  void fetch() {
    copy = ProcessMemory::allocate(length, false);
    data = copy->hostData();
    array.memory().read(offset, bytes());
  }
  void readInto(const Window &other) const {
    array.memory().read(offset, other.bytes());
  }
  void writeFrom(const Window &other) const {
    array.memory().write(offset, other.bytes());
  }
  View view() const { return {data + firstElement, array.strides().data()}; }

private:
  std::span<std::byte> bytes() const { return {data, length}; }

  const Array &array;
  size_t offset;
  size_t length;
  size_t firstElement;
  std::byte *data = nullptr;
  std::unique_ptr<Memory> copy;
};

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
  return concat("(", join(shape), ")");
}

void detail::copyElements(const Array &destination, const Array &source) {
  if (destination.size() == 0)
    return;
  Window to(destination);
  Window from(source);
  bool isPlain = destination.isContiguous() && source.isContiguous();
  if (isPlain && to.isAddressable() && !to.overlaps(from))
    return from.readInto(to);
  if (!from.isAddressable() || from.overlaps(to))
    from.fetch();
  if (isPlain)
    return to.writeFrom(from);

  bool isRemote = !to.isAddressable();
  if (isRemote)
    to.fetch();
  dispatch(source.dtype(), [&]<typename T>(T) {
    copyStrided<sizeof(T)>(source.shape(), to.view(), from.view());
  });
  if (isRemote)
    to.writeFrom(to);
}
