#include "Drivers/Common/GpuReduction.h"

#include "Drivers/Common/ChunkPacer.h"

using namespace kybos;
using namespace kybos::detail;

static int64_t rowBytesOf(const Result &result) {
  return result.length.value_or(1) * static_cast<int64_t>(sizeOf(result.dtype));
}

/// The items whose results fit in this many bytes.
static int64_t itemsIn(uint64_t bytes, const Launch &launch) {
  int64_t itemBytes = 0;
  for (const Result &result : launch.kernel.signature().results)
    itemBytes += rowBytesOf(result);
  int64_t items = static_cast<int64_t>(bytes) / std::max<int64_t>(itemBytes, 1);
  if (items > abi::workgroupSize)
    items -= items % abi::workgroupSize;
  return std::clamp<int64_t>(items, 1, launch.items.count);
}

GpuReduction::GpuReduction(GpuDevice &device,
                           std::span<GpuEntry *const> entries,
                           const Launch &launch)
    : device(device), launch(launch), own(makeAccumulators(launch)) {
  const std::vector<Result> &results = launch.kernel.signature().results;
  for (size_t i = 0; i < own.size(); ++i) {
    Part &part = parts.emplace_back(
        Part{results[i].length.value_or(1), own[i]->layout(), entries[i]});
    part.fetched.resize(part.layout.words);
    if (!part.fetched.empty())
      part.words = device.allocate(std::span(part.fetched).size_bytes());
  }

  // A CPU should find the values in its cache again.
  const GpuDescription &facts = device.description();
  bool isCpu = facts.properties.type == DeviceType::Cpu;
  int64_t usual = capacity = itemsIn(isCpu ? 4 << 20 : 64 << 20, launch);
  // With wide rows, so few items would leave most of a GPU idle.
  if (!isCpu && !copiesRows()) {
    uint64_t spare =
        std::min(facts.properties.memoryBytes / 16, facts.maxAllocation);
    capacity = std::max(
        usual, std::min(facts.saturatingItems, itemsIn(spare, launch)));
  }
  allocateScratch(usual);
  for (size_t i = 0; i < parts.size(); ++i)
    if (!parts[i].entry)
      parts[i].copied.resize(capacity * rowBytesOf(results[i]));
}

void GpuReduction::allocateScratch(int64_t fewest) {
  const std::vector<Result> &results = launch.kernel.signature().results;
  try {
    for (size_t i = 0; i < parts.size(); ++i)
      parts[i].scratch = device.allocate(capacity * rowBytesOf(results[i]));
  } catch (const OutOfMemoryError &) {
    if (capacity == fewest)
      throw;
    for (Part &part : parts)
      part.scratch.reset();
    capacity = std::max(capacity / 4, fewest);
    allocateScratch(fewest);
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
    device.dispatch(stream, *part.entry, arguments, workItems);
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
