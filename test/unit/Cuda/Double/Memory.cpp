// Allocations and copies.

#include "Ptx/Warp.h"
#include "State.h"

#include <cstring>
#include <utility>

using namespace fake;

const Block *Context::find(Address address, size_t bytes) const {
  auto after = blocks.upper_bound(address);
  if (after == blocks.begin())
    return nullptr;
  const Block &block = std::prev(after)->second;
  size_t offset = address - block.address;
  return offset < block.size && bytes <= block.size - offset ? &block : nullptr;
}

Status fake::cuMemAlloc_v2(Address *address, size_t bytes) {
  return call(__func__, [&](Lock &) {
    Context &context = currentContext();
    require(bytes != 0, Status::InvalidValue, "the size is 0");
    if (bytes > context.freeBytes)
      throw Refusal{Status::OutOfMemory};
    // Above 2^32, 256-byte aligned and no more, with gaps that catch overruns.
    static Address next = (Address{1} << 52) + 256;
    *address = std::exchange(next, next + (bytes / 512 + 16) * 512);
    std::shared_ptr<std::byte> data(new std::byte[bytes],
                                    std::default_delete<std::byte[]>());
    std::memset(data.get(), ptx::garbage, bytes);
    context.blocks[*address] = {*address, bytes, std::move(data)};
    context.freeBytes -= bytes;
  });
}

/// A real driver may wait for the device here, but need not.
Status fake::cuMemFree_v2(Address address) {
  return call(__func__, [&](Lock &) {
    Context &context = currentContext();
    require(context.blocks.contains(address), Status::InvalidValue,
            "the address starts no live allocation of this context");
    context.freeBytes += context.blocks.at(address).size;
    context.blocks.erase(address);
  });
}

Status fake::cuMemHostAlloc(void **memory, size_t bytes, unsigned flags) {
  return call(__func__, [&](Lock &) {
    currentContext();
    require(bytes != 0 && flags == 0, Status::InvalidValue,
            "the size is 0, or the flags are unknown");
    auto *made = new std::byte[bytes];
    state().pinned[made] = bytes;
    *memory = made;
  });
}

Status fake::cuMemFreeHost(void *memory) {
  return call(__func__, [&](Lock &) {
    currentContext();
    auto *bytes = static_cast<std::byte *>(memory);
    require(state().pinned.erase(bytes), Status::InvalidValue,
            "the address starts no pinned allocation");
    delete[] bytes;
  });
}

Status fake::cuPointerGetAttribute(void *value, PointerAttribute which,
                                   Address address) {
  return call(__func__, [&](Lock &) {
    require(which == PointerAttribute::Ordinal, Status::InvalidValue,
            "unknown attribute");
    for (size_t i = 0; i < state().devices.size(); ++i)
      if (state().devices[i].find(address, 1)) {
        *static_cast<int *>(value) = static_cast<int>(i);
        return;
      }
    throw Refusal{Status::InvalidValue};
  });
}

static void countCopy(const void *onHost, size_t bytes) {
  const auto *first = static_cast<const std::byte *>(onHost);
  auto after = state().pinned.upper_bound(first);
  bool isPinned =
      after != state().pinned.begin() &&
      first + bytes <= std::prev(after)->first + std::prev(after)->second;
  state().copiedBytes[isPinned] += bytes;
}

namespace {
/// Device memory that a call names: it must be live then, and when work runs.
class Range {
public:
  Range(Address address, size_t bytes)
      : context(currentContext()), address(address), bytes(bytes) {
    require(context.find(address, bytes), Status::InvalidValue,
            "the range is not inside a live allocation of this context");
  }

  std::byte *data() const {
    const Block *block = context.find(address, bytes);
    require(block, Status::IllegalAddress,
            "memory was freed while work on it was pending");
    return block->bytes.get() + (address - block->address);
  }

private:
  const Context &context;
  Address address;
  size_t bytes;
};
} // namespace

Status fake::cuMemsetD8Async(Address address, unsigned char value, size_t bytes,
                             CUstream_st *stream) {
  return call(__func__, [&](Lock &) {
    Range to(address, bytes);
    enqueue(stream, [=](Lock &) { std::memset(to.data(), value, bytes); });
  });
}

// Host memory too is touched as late as the rules allow.

Status fake::cuMemcpyHtoDAsync_v2(Address address, const void *from,
                                  size_t bytes, CUstream_st *stream) {
  return call(__func__, [&](Lock &) {
    Range to(address, bytes);
    countCopy(from, bytes);
    enqueue(stream, [=](Lock &) { std::memcpy(to.data(), from, bytes); });
  });
}

Status fake::cuMemcpyDtoHAsync_v2(void *to, Address address, size_t bytes,
                                  CUstream_st *stream) {
  return call(__func__, [&](Lock &) {
    Range from(address, bytes);
    countCopy(to, bytes);
    enqueue(stream, [=](Lock &) { std::memcpy(to, from.data(), bytes); });
  });
}

Status fake::cuMemcpyDtoDAsync_v2(Address target, Address source, size_t bytes,
                                  CUstream_st *stream) {
  return call(__func__, [&](Lock &) {
    Range to(target, bytes), from(source, bytes);
    require(target + bytes <= source || source + bytes <= target,
            Status::InvalidValue, "the ranges overlap");
    enqueue(stream,
            [=](Lock &) { std::memcpy(to.data(), from.data(), bytes); });
  });
}
