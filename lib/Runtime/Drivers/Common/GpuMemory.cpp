#include "Drivers/Common/GpuMemory.h"

#include "Drivers/Common/GpuDevice.h"

using namespace kybos;
using namespace kybos::detail;

GpuMemory::GpuMemory(GpuDevice &device, BufferPool::Block block,
                     Sharing sharing)
    : device(device),
      loan(device.own<Loan>(device, std::move(block), sharing)) {}

/// Another library lets go of memory while its work on it is still queued.
GpuMemory::Loan::~Loan() {
  if (sharing == Sharing::AnyStream) {
    if (block.capacity != 0)
      device.discard(std::move(block));
    return;
  }
  try {
    if (sharing == Sharing::DefaultStream)
      device.context().followDefaultStream();
  } catch (const Error &) {
    device.discard(std::move(block));
    return;
  }
  for (BufferPool::Block &evicted : device.pool.giveBack(std::move(block)))
    device.discard(std::move(evicted));
}

void GpuMemory::share(Sharing sharing) {
  Sharing known = loan->sharing;
  while (known < sharing &&
         !loan->sharing.compare_exchange_weak(known, sharing))
    continue;
}

void GpuMemory::followSharers() const {
  if (loan->sharing == Sharing::None)
    return;
  VendorCalls calls(device.backend());
  device.context().followDefaultStream();
}

void GpuMemory::read(size_t offset, std::span<std::byte> bytes) {
  if (bytes.empty())
    return;
  followSharers();
  device.executeHostCopy(
      [&](GpuStream &stream) { stream.read(buffer(), offset, bytes); });
}

void GpuMemory::write(size_t offset, std::span<const std::byte> bytes) {
  if (bytes.empty())
    return;
  followSharers();
  device.executeHostCopy(
      [&](GpuStream &stream) { stream.write(buffer(), offset, bytes); });
}

GpuMemory *GpuMemory::findNeighbour(Memory &other) const {
  auto *memory = dynamic_cast<GpuMemory *>(&other);
  return memory && &memory->device == &device ? memory : nullptr;
}

bool GpuMemory::copyOnDevice(size_t offset, Memory &source, size_t sourceOffset,
                             size_t bytes) {
  GpuMemory *from = findNeighbour(source);
  if (!from || bytes == 0)
    return from != nullptr;
  followSharers();
  from->followSharers();
  device.execute([&](GpuStream &stream) {
    stream.copy(buffer(), offset, from->buffer(), sourceOffset, bytes);
  });
  return true;
}

bool GpuMemory::copyElementsOnDevice(const Array &destination,
                                     const Array &source, bool overlaps) {
  GpuMemory *from = findNeighbour(source.memory());
  if (!from)
    return false;
  followSharers();
  from->followSharers();
  return device.copier.copy(destination, source, overlaps);
}

NativeHandles GpuMemory::nativeHandles() {
  refuseIfInherited(device.backend());
  return buffer().nativeHandles();
}
