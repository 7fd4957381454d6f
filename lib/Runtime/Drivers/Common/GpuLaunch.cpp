#include "Drivers/Common/GpuLaunch.h"

#include "Arrays/ArrayMemory.h"
#include "Drivers/Common/GpuJournals.h"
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
        report(device.allocate(sizeof(Reports))),
        arguments(argumentsOf(launch, entries, *report)) {
    if (launch.staging)
      journals.emplace(device, launch);
  }

  abi::Failure execute() {
    std::optional<Snapshot> snapshot;
    if (entries.mayBeCutShort || journals)
      snapshot.emplace(device, launch);
    std::optional<abi::Failure> failure;
    while (!(failure = attempt())) {
      snapshot->restore();
      if (journals)
        journals->restart();
    }
    if (journals)
      journals->deliver(failure->item == abi::noFailure &&
                        launch.control->stopAt != 0);
    return *failure;
  }

private:
  /// Items that an earlier attempt has shown to need small chunks.
  struct Narrows {
    int64_t first;
    int64_t end;
    int64_t maxItems;
  };

  /// Items that share a vector share their driver's loop limit. The launch
  /// starts again with those items alone, and twice as many each time.
  void runAloneAround(int64_t item) {
    int64_t first = item - (item - launch.items.first) % abi::workgroupSize;
    narrows.push_back({first, first + std::min(aloneSpan, end - first), 1});
    aloneSpan *= 2;
  }

  int64_t chunkAt(int64_t first) const {
    int64_t count = std::min(pacer.items(), end - first);
    for (const Narrows &range : narrows)
      if (range.first > first)
        count = std::min(count, range.first - first);
      else if (first < range.end)
        count = std::min(count, range.maxItems);
    if (reduction && reduction->copiesRows())
      return std::min(count, dispatchItems());
    return std::min(count, ChunkPacer::maxDispatches * dispatchItems());
  }

  int64_t dispatchItems() const {
    return std::min(abi::maxDispatchItems,
                    reduction ? reduction->maxItems() : INT64_MAX);
  }

  /// Chunks run in order, so the first failure is the lowest. It gives nothing
  /// if the launch must start again.
  std::optional<abi::Failure> attempt() {
    if (!entries.accumulators.empty())
      reduction.emplace(device, entries.accumulators, launch);
    for (int64_t first = launch.items.first; first < end;) {
      if (launch.control->stopAt <= first)
        return abi::Failure();
      int64_t count = chunkAt(first);
      if (journals)
        count = journals->planChunk(
            count, std::span(arguments).subspan(abi::SlotArguments));
      Clock::time_point started = Clock::now();
      abi::Failure failure = runChunk(first, count);
      if (entries.mayBeCutShort && failure.site == abi::loopLimitSite &&
          count > 1) {
        runAloneAround(failure.item);
        return std::nullopt;
      }
      if (!drainJournals(first, count))
        return std::nullopt;
      if (failure.item != abi::noFailure)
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
    return abi::Failure();
  }

  bool drainJournals(int64_t first, int64_t count) {
    using enum GpuJournals::Fit;
    GpuJournals::Fit fit = journals ? journals->drain(count) : Fitted;
    if (fit == NeedsSmallerChunks)
      narrows.push_back({first, first + count, (count + 15) / 16});
    return fit == Fitted;
  }

  void dispatch(GpuStream &stream, int64_t first, int64_t count) {
    arguments[abi::FirstArgument] = first;
    arguments[abi::CountArgument] = count;
    if (reduction)
      reduction->fillSlots(arguments, first);
    device.dispatch(stream, entries.kernel, arguments, count);
    if (reduction)
      reduction->add(stream, first, count);
  }

  abi::Failure runChunk(int64_t first, int64_t count) {
    constexpr size_t reportBytes = sizeof(abi::Report);
    int64_t step = dispatchItems(), dispatches = (count - 1) / step + 1;
    auto record = [&](GpuStream &stream) {
      GpuBuffer &buffer = report->buffer();
      if (entries.mayFail && first == launch.items.first)
        stream.zero(buffer, reportBytes);
      if (journals)
        journals->beginChunk(stream);
      for (int64_t i = 0; i < dispatches; ++i) {
        if (entries.mayFail && i > 0)
          stream.copy(buffer, i * reportBytes, buffer, 0, reportBytes);
        dispatch(stream, first + i * step, std::min(step, count - i * step));
      }
      if (reduction)
        reduction->endChunk(stream, first + count == end);
      if (journals)
        journals->endChunk(stream);
      if (entries.mayFail)
        stream.read(
            buffer, 0,
            std::as_writable_bytes(std::span(reports).first(dispatches)));
    };
    device.execute(record, *launch.control, entries.hasLoops);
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
  Reports reports;
  std::vector<uint64_t> arguments;
  std::optional<GpuReduction> reduction;
  std::optional<GpuJournals> journals;
  std::vector<Narrows> narrows;
  int64_t aloneSpan = abi::workgroupSize;
};

} // namespace

std::vector<uint64_t> detail::argumentsOf(const Launch &launch,
                                          const GpuEntries &entries,
                                          GpuMemory &report) {
  for (const Argument &argument : launch.arguments)
    if (const auto *array = std::get_if<Array>(&argument))
      static_cast<GpuMemory &>(array->memory()).followSharers();
  for (const Array &result : launch.results)
    static_cast<GpuMemory &>(result.memory()).followSharers();
  std::vector<uint64_t> arguments = launch.slots();
  arguments.insert(arguments.begin(), abi::SlotArguments, 0);
  arguments[abi::ReportArgument] = report.handle();
  arguments[abi::TablesArgument] =
      (entries.tables ? *entries.tables : report).handle();
  return arguments;
}

abi::Failure detail::runOnGpu(GpuDevice &device, const GpuEntries &entries,
                              const Launch &launch, ChunkPacer &pacer) {
  return device.own<Run>(device, entries, launch, pacer)->execute();
}
