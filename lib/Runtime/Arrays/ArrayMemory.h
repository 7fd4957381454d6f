// Moving elements between arrays at once, with no regard to queues.

#ifndef KYBOS_LIB_RUNTIME_ARRAYS_ARRAYMEMORY_H
#define KYBOS_LIB_RUNTIME_ARRAYS_ARRAYMEMORY_H

#include "kybos/Runtime/Array.h"
#include "kybos/Runtime/Driver.h"

#include <cstring>

namespace kybos::detail {

class ProcessMemory : public Memory {
public:
  /// `owner` keeps `data` alive.
  ProcessMemory(std::byte *data, std::shared_ptr<void> owner)
      : data(data), owner(std::move(owner)) {}
  /// Aligned for any vector. Throws OutOfMemoryError.
  static std::unique_ptr<Memory> allocate(size_t bytes, bool zeroed);

  std::byte *hostData() override { return data; }
  uint64_t handle() override { return reinterpret_cast<uintptr_t>(data); }
  void read(size_t offset, std::span<std::byte> bytes) override {
    std::memcpy(bytes.data(), data + offset, bytes.size());
  }
  void write(size_t offset, std::span<const std::byte> bytes) override {
    std::memcpy(data + offset, bytes.data(), bytes.size());
  }

private:
  std::byte *data;
  std::shared_ptr<void> owner;
};

/// The elements [begin, end) around a view's first one that the view spans.
struct Footprint {
  int64_t begin = 0;
  int64_t end = 0;
};

/// ValueError if it is too large to address.
Footprint footprintOf(const Shape &shape, const Shape &strides, DType dtype);

/// The part of its memory that an array spans.
struct ByteRange {
  size_t offset;
  size_t length;
};

ByteRange byteRangeOf(const Array &array);
/// Whether the bytes that they span do. Neither is empty.
bool overlap(const Array &first, const Array &second);
Shape rowMajorStrides(const Shape &shape);
std::string describe(const Shape &shape);

/// The shapes and types are equal; the memory may overlap.
void copyElements(const Array &destination, const Array &source);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_ARRAYS_ARRAYMEMORY_H
