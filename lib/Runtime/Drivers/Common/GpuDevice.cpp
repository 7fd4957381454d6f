#include "Drivers/Common/GpuDevice.h"

#include "Drivers/Common/GpuExecutable.h"
#include "Support/Text.h"
#include "kybos/Process/FloatModes.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::detail;

/// Other libraries in the process cannot have what the pool holds.
static size_t idleLimitOf(const DeviceProperties &properties) {
  return std::min(properties.memoryBytes / 4, uint64_t{4} << 30);
}

static size_t wholeWords(size_t bytes) {
  return (std::max<size_t>(bytes, 1) + 7) / 8 * 8;
}

GpuDevice::GpuDevice(GpuDescription description)
    : facts(std::move(description)), abandonment(backend(), title()),
      pool(facts.maxAllocation, idleLimitOf(facts.properties)) {}

std::string GpuDevice::title() const {
  return concat("the ", toString(backend()), " device ", properties().name);
}

GpuContext &GpuDevice::context() {
  abandonment.refuseUse();
  std::lock_guard lock(mutex);
  if (!opened) {
    // A driver that computes on the CPU starts its threads here.
    DefaultFloatModes modes;
    opened = facts.open();
    guardExit();
  }
  return *opened;
}

void GpuDevice::freeUnused() {
  // What was discarded is ahead in the line.
  gate.callBetweenLoops([&] { pool.takeIdle().clear(); });
}

void GpuDevice::dispatch(GpuStream &stream, GpuEntry &entry,
                         std::span<const uint64_t> arguments,
                         int64_t workItems) {
  try {
    return stream.dispatch(entry, arguments, workItems);
  } catch (const OutOfMemoryError &) {
    // Freeing would wait for these commands too, and could not be interrupted.
    stream.finish();
  }
  stream.isEmpty = true;
  freeUnused();
  stream.dispatch(entry, arguments, workItems);
  stream.isEmpty = false;
}

BufferPool::Block GpuDevice::takeBlock(size_t bytes) {
  abandonment.refuseUse();
  if (std::optional<BufferPool::Block> block = pool.reuse(bytes))
    return std::move(*block);
  auto make = [&](size_t capacity) {
    return BufferPool::Block{context().allocate(capacity), capacity};
  };
  std::optional<LoopGate::Pass> pass;
  if (facts.allocationsWait)
    pass.emplace(gate, LoopGate::User::Calls);
  try {
    return make(pool.sizeClassOf(bytes));
  } catch (const OutOfMemoryError &) {
    freeUnused();
  }
  return make(bytes);
}

std::unique_ptr<GpuMemory> GpuDevice::allocate(size_t bytes) {
  VendorCalls calls(backend());
  auto refuse = [&](std::string_view cause) {
    return OutOfMemoryError(
        concat("cannot allocate ", bytes, " bytes on ", title(), ": ", cause));
  };
  if (bytes > facts.maxAllocation / 8 * 8)
    throw refuse(concat("its limit for one array is ", facts.maxAllocation,
                        " bytes (", facts.maxAllocationName, ")"));
  try {
    return std::make_unique<GpuMemory>(*this, takeBlock(wholeWords(bytes)));
  } catch (const OutOfMemoryError &error) {
    throw refuse(error.what());
  }
}

std::unique_ptr<Memory> GpuDevice::allocate(size_t bytes, bool zeroed) {
  std::unique_ptr<GpuMemory> memory = allocate(bytes);
  if (zeroed)
    execute([&](GpuStream &stream) {
      stream.zero(memory->buffer(), wholeWords(bytes));
    });
  return memory;
}

std::shared_ptr<Executable> GpuDevice::load(const Code &code) {
  return std::make_shared<GpuExecutable>(*this, code);
}

NativeHandles GpuDevice::nativeHandles() {
  VendorCalls calls(backend());
  return context().nativeHandles();
}

std::unique_ptr<GpuStream> GpuDevice::takeStream() {
  for (;;) {
    abandonment.refuseUse();
    if (std::lock_guard lock(mutex); !idleStreams.empty()) {
      std::unique_ptr<GpuStream> stream = std::move(idleStreams.back());
      idleStreams.pop_back();
      return stream;
    }
    // If an interrupt destroyed the new one, that too would wait for loops.
    gate.callBetweenLoops([&] {
      keepIdle(trimmingIfNeeded([&] { return context().makeStream(); }));
    });
  }
}

void GpuDevice::keepIdle(std::unique_ptr<GpuStream> stream) {
  std::lock_guard lock(mutex);
  idleStreams.push_back(std::move(stream));
}

void GpuDevice::execute(const Commands &record) {
  VendorCalls calls(backend());
  LoopGate::Pass pass = betweenLoops();
  execute(record, nullptr);
}

void GpuDevice::executeHostCopy(const Commands &record) {
  if (facts.hostCopiesWait)
    return execute(record);
  VendorCalls calls(backend());
  execute(record, nullptr);
}

/// A wait that can be watched may end a little late. So only one is that has a
/// loop before it, of its own or on another stream.
void GpuDevice::execute(const Commands &record, const LaunchControl &control,
                        bool hasLoops) {
  VendorCalls calls(backend());
  std::optional<LoopGate::Pass> pass;
  if (hasLoops)
    pass.emplace(gate, LoopGate::User::Loops);
  execute(record, gate.hasLoops() ? Abandonment::watchOver(control) : nullptr);
}

void GpuDevice::execute(const Commands &record, std::function<void()> watch) {
  std::unique_ptr<GpuStream> stream = takeStream();
  stream->watch = std::move(watch);
  auto discardIfEmpty = [&] {
    if (stream->isEmpty)
      discard(std::move(stream));
  };
  try {
    record(*stream);
    stream->finish();
  } catch (const OutOfMemoryError &) {
    // Some commands may have run, so they cannot be repeated.
    discard(pool.takeIdle());
    discardIfEmpty();
    throw;
  } catch (const Abandonment::GivenUp &) {
    abandonment.abandon(std::move(stream));
  } catch (...) {
    discardIfEmpty();
    throw;
  }
  keepIdle(std::move(stream));
}

std::unique_ptr<DeviceDriver>
detail::makeGpuDriver(GpuDescription description) {
  return std::make_unique<GpuDevice>(std::move(description));
}
