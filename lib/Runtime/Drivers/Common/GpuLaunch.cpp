#include "Drivers/Common/GpuLaunch.h"

#include "Arrays/ArrayMemory.h"
#include "Drivers/Common/GpuReduction.h"

using namespace kybos;
using namespace kybos::detail;

namespace {

using Clock = std::chrono::steady_clock;

/// The arrays that a launch writes, as they were before it.
class Snapshot {
public:
  Snapshot(GpuDevice &device, const Launch &launch) {
    const Signature &signature = launch.kernel.signature();
    for (size_t i = 0; i < launch.arguments.size(); ++i) {
      const auto *array = std::get_if<Array>(&launch.arguments[i]);
      if (!array || !signature.parameters[i].isWritten)
        continue;
      ByteRange range = byteRangeOf(*array);
      Saved &saved = arrays.emplace_back(
          Saved{array->memory(), range, device.allocate(range.length)});
      saved.copy->copyOnDevice(0, saved.memory, range.offset, range.length);
    }
  }

  void restore() const {
    for (const auto &[memory, range, copy] : arrays)
      memory.copyOnDevice(range.offset, *copy, 0, range.length);
  }

private:
  struct Saved {
    Memory &memory;
    ByteRange range;
    std::unique_ptr<GpuMemory> copy;
  };
  std::vector<Saved> arrays;
};

/// The one that kernels write, then its copy after each dispatch but the last.
using Reports = std::array<abi::Report, ChunkPacer::maxDispatches>;

class Run {
public:
  Run(GpuDevice &device, const GpuEntries &entries, const Launch &launch,
      ChunkPacer &pacer)
      : device(device), entries(entries), launch(launch), pacer(pacer),
        end(launch.items.first + launch.items.count),
        report(device.allocate(sizeof(Reports))), arguments(launch.slots()) {
    arguments.insert(arguments.begin(), abi::SlotArguments, 0);
    arguments[abi::ReportArgument] = report->handle();
    arguments[abi::TablesArgument] =
        (entries.tables ? *entries.tables : *report).handle();
  }

  /// Items that share a vector share their driver's loop limit. The launch
  /// starts again with those items alone, and twice as many each time.
  abi::Failure execute() {
    if (!entries.mayBeCutShort)
      return attempt();
    Snapshot snapshot(device, launch);
    for (int64_t span = abi::workgroupSize;; span *= 2) {
      abi::Failure failure = attempt();
      if (failure.site != abi::loopLimitSite || runsAlone(failure.item))
        return failure;
      int64_t first = failure.item -
                      (failure.item - launch.items.first) % abi::workgroupSize;
      alone.emplace_back(first, first + std::min(span, end - first));
      snapshot.restore();
    }
  }

private:
  bool runsAlone(int64_t item) const {
    return std::ranges::any_of(alone, [&](auto range) {
      return range.first <= item && item < range.second;
    });
  }

  int64_t chunkAt(int64_t first) const {
    if (runsAlone(first))
      return 1;
    int64_t count = std::min(pacer.items(), end - first);
    for (auto range : alone)
      if (range.first > first)
        count = std::min(count, range.first - first);
    if (reduction && reduction->copiesRows())
      return std::min(count, dispatchItems());
    return std::min(count, ChunkPacer::maxDispatches * dispatchItems());
  }

  int64_t dispatchItems() const {
    return std::min(abi::maxDispatchItems,
                    reduction ? reduction->maxItems() : INT64_MAX);
  }

  /// Chunks run in order, so the first failure is the lowest.
  abi::Failure attempt() {
    if (!entries.accumulators.empty())
      reduction.emplace(device, entries.accumulators, launch);
    for (int64_t first = launch.items.first; first < end;) {
      if (launch.control->stopAt <= first)
        return {};
      int64_t count = chunkAt(first);
      Clock::time_point started = Clock::now();
      if (abi::Failure failure = runChunk(first, count);
          failure.item != abi::noFailure)
        return failure;
      pacer.record(count, Clock::now() - started);
      if (reduction)
        reduction->mergeFetched();
      first += count;
      launch.control->itemsDone = std::max<int64_t>(launch.control->itemsDone,
                                                    first - launch.items.first);
    }
    if (reduction)
      reduction->publish();
    return {};
  }

  void dispatch(GpuStream &stream, int64_t first, int64_t count) {
    arguments[abi::FirstArgument] = first;
    arguments[abi::CountArgument] = count;
    if (reduction)
      reduction->fillSlots(arguments, first);
    stream.dispatch(entries.kernel, arguments, count);
    if (reduction)
      reduction->add(stream, first, count);
  }

  abi::Failure runChunk(int64_t first, int64_t count) {
    constexpr size_t reportBytes = sizeof(abi::Report);
    int64_t step = dispatchItems(), dispatches = (count - 1) / step + 1;
    Reports reports;
    device.execute([&](GpuStream &stream) {
      GpuBuffer &buffer = report->buffer();
      if (entries.mayFail && first == launch.items.first)
        stream.zero(buffer, reportBytes);
      for (int64_t i = 0; i < dispatches; ++i) {
        if (entries.mayFail && i > 0)
          stream.copy(buffer, i * reportBytes, buffer, 0, reportBytes);
        dispatch(stream, first + i * step, std::min(step, count - i * step));
      }
      if (reduction)
        reduction->endChunk(stream, first + count == end);
      if (entries.mayFail)
        stream.read(
            buffer, 0,
            std::as_writable_bytes(std::span(reports).first(dispatches)));
    });
    for (int64_t i = 0; i < dispatches; ++i)
      if (abi::Failure failure =
              abi::readReport(reports[(i + 1) % dispatches], first + i * step);
          failure.item != abi::noFailure)
        return failure;
    return {};
  }

  GpuDevice &device;
  const GpuEntries &entries;
  const Launch &launch;
  ChunkPacer &pacer;
  const int64_t end;
  std::unique_ptr<GpuMemory> report;
  std::vector<uint64_t> arguments;
  std::optional<GpuReduction> reduction;
  /// Ranges of items that get a dispatch each.
  std::vector<std::pair<int64_t, int64_t>> alone;
};

} // namespace

abi::Failure detail::runOnGpu(GpuDevice &device, const GpuEntries &entries,
                              const Launch &launch, ChunkPacer &pacer) {
  return Run(device, entries, launch, pacer).execute();
}
