// The rules of every call, and what tests can see and change.

#include "State.h"

#include <atomic>
#include <cstdio>
#include <set>
#include <unistd.h>
#include <utility>

using namespace fake;

namespace {
struct Failure {
  std::string symbol;
  Status status;
  size_t skipped;
};

struct Ledger {
  std::map<std::string, size_t> calls;
  std::optional<Failure> failure;
  std::optional<std::string> violations;
  std::atomic<pid_t> initializedIn = 0;
};
} // namespace

// Never destroyed, since the runtime's threads may call during exit.
State &fake::state() {
  static State &all = *new State;
  return all;
}

static Ledger &ledger() {
  static Ledger &all = *new Ledger;
  return all;
}

static Status refuse(const char *symbol, const Refusal &refusal) {
  if (refusal.rule.empty())
    return refusal.status;
  std::string line = symbol + (": " + refusal.rule) + "\n";
  if (!ledger().violations) {
    std::fprintf(stderr, "the CUDA driver API was misused: %s", line.c_str());
    std::abort();
  }
  *ledger().violations += line;
  return refusal.status;
}

static thread_local CaptureMode captureMode = CaptureMode::Global;

/// The calls that are not queued on a stream, and that a graph would miss.
static void refuseIfUnsafeInCapture(std::string_view symbol) {
  static const auto &unsafe = *new std::set<std::string_view>{
      "cuEventQuery",   "cuEventSynchronize", "cuMemAlloc_v2",
      "cuMemFree_v2",   "cuMemFreeHost",      "cuMemHostAlloc",
      "cuModuleUnload", "cuModuleLoadDataEx", "cuStreamSynchronize"};
  if (!state().capturing || captureMode != CaptureMode::Global ||
      !unsafe.contains(symbol))
    return;
  state().isCaptureIntact = false;
  throw Refusal{Status::UnsafeInCapture};
}

static void waitIfDeviceIsHeld(Lock &lock, std::string_view symbol) {
  static const auto &waiting = *new std::set<std::string_view>{
      "cuMemFree_v2", "cuMemFreeHost", "cuMemHostAlloc", "cuModuleLoadDataEx",
      "cuModuleUnload"};
  if (waiting.contains(symbol))
    state().streamIsIdle.wait(
        lock, [] { return !state().holdsStreams || state().pending == 0; });
}

Status fake::cuThreadExchangeStreamCaptureMode(CaptureMode *mode) {
  return call(__func__, [&](Lock &) { std::swap(*mode, captureMode); });
}

void fake::beginCapture(CUstream_st *stream) {
  Lock lock(state().mutex);
  state().capturing = stream;
  state().isCaptureIntact = true;
}

bool fake::endCapture() {
  Lock lock(state().mutex);
  state().capturing = nullptr;
  return state().isCaptureIntact;
}

void fake::markInitialized() { ledger().initializedIn = getpid(); }

Status fake::call(const char *symbol, const std::function<void(Lock &)> &body,
                  Needs needs) {
  // Before the lock, which a thread of the parent may have held.
  pid_t owner = ledger().initializedIn;
  if (owner != 0 && owner != getpid())
    return refuse(symbol, {Status::NotInitialized,
                           "the process was forked after cuInit"});
  Lock lock(state().mutex);
  ++ledger().calls[symbol];
  ++ledger().calls[""];
  try {
    require(owner != 0 || needs == Needs::Nothing, Status::NotInitialized,
            "cuInit must come first");
    std::optional<Failure> &failure = ledger().failure;
    if (failure && failure->symbol == symbol && failure->skipped-- == 0)
      return std::exchange(failure, std::nullopt)->status;
    refuseIfUnsafeInCapture(symbol);
    waitIfDeviceIsHeld(lock, symbol);
    body(lock);
  } catch (const Refusal &refusal) {
    return refuse(symbol, refusal);
  }
  return Status::Success;
}

Violations::Violations() {
  Lock lock(state().mutex);
  ledger().violations.emplace();
}

Violations::~Violations() {
  Lock lock(state().mutex);
  ledger().violations.reset();
}

std::string Violations::take() {
  Lock lock(state().mutex);
  return std::exchange(*ledger().violations, "");
}

Census fake::takeCensus() {
  Lock lock(state().mutex);
  Census census{.streams = state().streams.live.size(),
                .events = state().events.live.size(),
                .modules = state().modules.live.size(),
                .pending = state().pending};
  for (const Context &context : state().devices) {
    census.contexts += context.isRetained;
    census.allocations += context.blocks.size();
  }
  return census;
}

size_t fake::countCalls(const std::string &symbol) {
  Lock lock(state().mutex);
  return ledger().calls[symbol];
}

size_t fake::countThreads() {
  Lock lock(state().mutex);
  return state().threadsLaunched;
}

size_t fake::fakeCountCalls(const char *symbol) { return countCalls(symbol); }

size_t fake::countCopiedBytes(bool isPinned) {
  Lock lock(state().mutex);
  return state().copiedBytes[isPinned];
}

std::vector<LaunchRecord> fake::takeLaunches() {
  Lock lock(state().mutex);
  return std::exchange(state().launches, {});
}

void fake::skipKernels() {
  Lock lock(state().mutex);
  state().skipsKernels = true;
}

void fake::holdStreams(bool areHeld) {
  Lock lock(state().mutex);
  state().holdsStreams = areHeld;
  state().streamIsIdle.notify_all();
}

void fake::failCall(const std::string &symbol, Status status, size_t skipped) {
  Lock lock(state().mutex);
  ledger().failure = {symbol, status, skipped};
}

bool fake::cancelFailure() {
  Lock lock(state().mutex);
  return std::exchange(ledger().failure, std::nullopt).has_value();
}

void fake::loseDevice(DeviceId device, Status status) {
  Lock lock(state().mutex);
  findDevice(device).dueError = status;
}

void fake::setFreeMemory(DeviceId device, size_t bytes) {
  Lock lock(state().mutex);
  findDevice(device).freeBytes = bytes;
}
