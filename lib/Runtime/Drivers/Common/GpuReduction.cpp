#include "Drivers/Common/GpuReduction.h"

#include "Drivers/Common/ChunkPacer.h"

using namespace kybos;
using namespace kybos::detail;

static int64_t chooseCapacity(const GpuDevice &device, const Launch &launch) {
  int64_t itemBytes = 0;
  for (const Result &result : launch.kernel.signature().results)
    itemBytes += result.length.value_or(1) * sizeOf(result.dtype);
  // A CPU should find the values in its cache again.
  int64_t scratchBytes =
      device.properties().type == DeviceType::Cpu ? 4 << 20 : 64 << 20;
  int64_t capacity = scratchBytes / std::max<int64_t>(itemBytes, 1);
  if (capacity > abi::workgroupSize)
    capacity -= capacity % abi::workgroupSize;
  return std::clamp<int64_t>(capacity, 1, launch.items.count);
}

GpuReduction::GpuReduction(GpuDevice &device,
                           std::span<GpuEntry *const> entries,
                           const Launch &launch)
    : launch(launch), own(makeAccumulators(launch)),
      capacity(chooseCapacity(device, launch)) {
  for (size_t i = 0; i < own.size(); ++i) {
    const Result &result = launch.kernel.signature().results[i];
    int64_t length = result.length.value_or(1);
    Part &part = parts.emplace_back(
        Part{length, own[i]->layout(), entries[i],
             device.allocate(capacity * length * sizeOf(result.dtype))});
    if (!part.entry)
      part.copied.resize(capacity * length * sizeOf(result.dtype));
    part.fetched.resize(part.layout.words);
    if (!part.fetched.empty())
      part.words = device.allocate(std::span(part.fetched).size_bytes());
  }
}

bool GpuReduction::copiesRows() const {
  return !std::ranges::all_of(parts, &Part::entry);
}

void GpuReduction::fillSlots(std::span<uint64_t> arguments,
                             int64_t first) const {
  auto slot = arguments.last(2 * parts.size()).begin();
  for (const Part &part : parts) {
    *slot++ = part.scratch->handle();
    *slot++ = -static_cast<uint64_t>(first) * part.length;
  }
}

void GpuReduction::add(GpuStream &stream, int64_t first, int64_t count) {
  lastPiece = Items::range(first, first + count);
  for (Part &part : parts) {
    if (!part.copied.empty())
      stream.read(
          part.scratch->buffer(), 0,
          std::span(part.copied).first(part.copied.size() / capacity * count));
    if (!part.words)
      continue;
    if (rows == 0)
      stream.zero(part.words->buffer(), std::span(part.fetched).size_bytes());
    auto [arguments, workItems] =
        part.layout.add(part.words->handle(), part.scratch->handle(), count);
    stream.dispatch(*part.entry, arguments, workItems);
  }
  rows += count;
}

void GpuReduction::endChunk(GpuStream &stream, bool isLast) {
  isFetched = isLast || std::ranges::any_of(parts, [&](const Part &part) {
                return rows + ChunkPacer::maxItems > part.layout.maxRows;
              });
  for (Part &part : parts)
    if (isFetched && part.words)
      stream.read(part.words->buffer(), 0,
                  std::as_writable_bytes(std::span(part.fetched)));
}

void GpuReduction::mergeFetched() {
  for (size_t i = 0; i < parts.size(); ++i)
    if (!parts[i].entry)
      own[i]->add(parts[i].copied.data(), lastPiece.first, lastPiece.count);
  if (!isFetched)
    return;
  for (size_t i = 0; i < parts.size(); ++i)
    if (parts[i].words)
      own[i]->mergeWords(parts[i].fetched, rows);
  rows = 0;
}
