#include "Drivers/Common/GpuTurns.h"

#include "Arrays/Buffer.h"
#include "Drivers/Common/GpuExecutable.h"
#include "Launches/LaunchWork.h"
#include "Launches/Modes.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::detail;

namespace {

using Seconds = LaunchPace::Seconds;

/// By then the wait is a small part of the time, and a driver's queue is full.
constexpr size_t maxTurns = 128;

struct Turn {
  LaunchWork &work;
  GpuExecutable &executable;
  GpuExecutable::Job job;
  Seconds expected;
};

/// The caller of work that has not started may leave at any moment, and take
/// its memory and its totals along. So only work that it does not wait for can
/// join.
bool isSelfContained(const LaunchWork &work) {
  const Launch &launch = work.launch;
  auto isBorrowedArray = [](const Argument &argument) {
    const auto *array = std::get_if<Array>(&argument);
    return array && isBorrowed(*array);
  };
  return work.staged.isEmpty() && !reducesResults(launch.mode) &&
         !launch.staging &&
         std::ranges::none_of(launch.arguments, isBorrowedArray) &&
         std::ranges::none_of(launch.results, isBorrowed);
}

/// Together they should take no longer than one chunk of a large launch.
std::vector<Turn> findTurns(const TaskList &tasks, const Launch &first) {
  std::vector<Turn> turns;
  Seconds left = ChunkPacer::chunkTime;
  for (const TaskPointer &task : tasks) {
    auto *work = task->work.target<LaunchWork>();
    // An offloader's code that calls ours may have more to do afterwards.
    auto *executable =
        work ? dynamic_cast<GpuExecutable *>(work->executable.get()) : nullptr;
    if (!executable || work->outcome || !isSelfContained(*work) ||
        (turns.empty() && &work->launch != &first))
      break;
    GpuExecutable::Job job = executable->prepare(work->launch);
    Seconds expected = job.pace.forecast(job.launch).time;
    if (!job.canTakeTurn || expected > left)
      break;
    left -= expected;
    turns.push_back({*work, *executable, std::move(job), expected});
  }
  return turns;
}

abi::SharedReport dispatchAll(GpuDevice &device, std::span<const Turn> turns,
                              bool &hasBegun) {
  auto any = [&](bool GpuEntries::*quality) {
    return std::ranges::any_of(
        turns, [&](const Turn &turn) { return turn.job.entries.*quality; });
  };
  bool mayFail = any(&GpuEntries::mayFail);
  std::unique_ptr<GpuMemory> memory =
      device.allocate(sizeof(abi::SharedReport));
  auto shared = device.own<abi::SharedReport>();
  auto record = [&](GpuStream &stream) {
    hasBegun = true;
    if (mayFail)
      stream.zero(memory->buffer(), sizeof(abi::SharedReport));
    uint64_t left = turns.size();
    for (const Turn &turn : turns) {
      const auto &[launch, entries, pace, canTakeTurn] = turn.job;
      std::vector<uint64_t> arguments = argumentsOf(launch, entries, *memory);
      arguments[abi::FirstArgument] = launch.items.first;
      arguments[abi::CountArgument] =
          (mayFail ? left-- << 32 : 0) | launch.items.count;
      device.dispatch(stream, entries.kernel, arguments, launch.items.count);
    }
    if (mayFail)
      stream.read(memory->buffer(), 0,
                  std::as_writable_bytes(std::span(shared.get(), 1)));
  };
  device.execute(record, *turns.front().job.launch.control,
                 any(&GpuEntries::hasLoops));
  return *shared;
}

/// The turns after one that failed have done nothing. They get no outcome, so
/// their queue skips them or runs them, as it would have.
void runTurns(GpuDevice &device, std::span<Turn> turns, bool &hasBegun) {
  auto started = std::chrono::steady_clock::now();
  abi::SharedReport shared = dispatchAll(device, turns, hasBegun);
  Seconds took = std::chrono::steady_clock::now() - started, expected(0);
  size_t succeeded = turns.size() - shared.failedTurn;
  for (Turn &turn : turns.first(succeeded)) {
    turn.work.outcome = nullptr;
    expected += turn.expected;
  }
  if (succeeded == turns.size()) {
    for (Turn &turn : turns)
      turn.job.pace.record(turn.job.launch, turn.expected * (took / expected));
    return;
  }
  Turn &failed = turns[succeeded];
  try {
    const Launch &launch = failed.work.launch;
    failed.executable.raise(launch,
                            abi::readReport(shared.report, launch.items.first));
  } catch (const Error &) {
    failed.work.outcome = std::current_exception();
  }
}

} // namespace

bool detail::runWithLaunchesBehind(GpuDevice &device, const Launch &launch) {
  TaskList tasks = readyTasksFrom(*launch.control, maxTurns);
  if (tasks.size() < 2)
    return false;
  std::vector<Turn> turns = findTurns(tasks, launch);
  if (turns.size() < 2)
    return false;
  bool hasBegun = false;
  try {
    runTurns(device, turns, hasBegun);
  } catch (...) {
    if (!hasBegun)
      throw;
    // Any of them may have run, so none can run again.
    for (Turn &turn : turns)
      turn.work.outcome = std::current_exception();
  }
  if (std::exception_ptr failure = turns.front().work.outcome.value_or(nullptr))
    std::rethrow_exception(failure);
  return true;
}
