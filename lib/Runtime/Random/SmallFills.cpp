#include "kybos/Runtime/SmallFills.h"

#include "Launches/Request.h"
#include "Queues/ScopeStack.h"
#include "Random/DirectFill.h"
#include "Random/Scaling.h"

#include <algorithm>
#include <cstring>
#include <utility>

using namespace kybos;
using namespace kybos::detail;

namespace {

/// More samples take long enough to hide a launch.
constexpr int64_t maxCount = 4096;
/// Enough for the kinds of draw that one loop of a program takes turns with.
constexpr size_t windowCount = 16;

bool areEqualScalars(const Argument &first, const Argument &second) {
  const auto *scalar = std::get_if<Scalar>(&first);
  return scalar && *scalar == std::get<Scalar>(second);
}

/// The samples at consecutive positions of a stream, for one set of parameters.
class Window {
public:
  bool holds(const SmallFill &fill, const GeneratorState &state) const {
    return state.seed == start.seed && state.stream == start.stream && code &&
           std::ranges::equal(fill.parameters, given, areEqualScalars) &&
           code->serves(fill, state.engine);
  }

  /// Throws, and holds nothing, if a parameter is bad.
  void open(DirectFill &kind, const SmallFill &fill) {
    code = nullptr;
    checked = given = fill.parameters;
    kind.check(checked);
    code = &kind;
    sampleBytes = sizeOf(fill.dtype);
    length = ahead = 0;
  }

  void read(GeneratorState state, uint64_t count, std::byte *out,
            const std::byte *scratch) {
    if (state.seed != start.seed || state.stream != start.stream)
      length = 0;
    while (count != 0) {
      if (state.position - start.position >= length)
        moveTo(state, count, scratch);
      uint64_t skipped = state.position - start.position;
      uint64_t taken = std::min(count, length - skipped);
      std::memcpy(out, &samples[skipped * sampleBytes], taken * sampleBytes);
      out += taken * sampleBytes;
      state.position += taken;
      count -= taken;
      // What is computed in vain thus stays in proportion to what is used, and
      // a lone sample costs a vector anyway.
      ahead += 4 * taken + 32;
    }
  }

  uint64_t lastUse = 0;

private:
  /// A window stays within one of sfc64's tiles, each of which is seeded anew.
  void moveTo(const GeneratorState &state, uint64_t wanted,
              const std::byte *scratch) {
    constexpr uint64_t tile = DirectFill::capacity;
    uint64_t count = std::min(wanted + std::exchange(ahead, 0),
                              tile - state.position % tile);
    code->run(checked, state, count);
    samples.assign(scratch, scratch + count * sampleBytes);
    start = state;
    length = count;
  }

  DirectFill *code = nullptr;
  Arguments given;
  Arguments checked;
  GeneratorState start;
  uint64_t length = 0;
  /// How many samples to add to the next that are wanted.
  uint64_t ahead = 0;
  size_t sampleBytes = 0;
  std::vector<std::byte> samples;
};

/// One thread's. It holds nothing that a fork could spoil.
class Windows {
public:
  bool runsLike(const Queue &other) const {
    return other.device() == queue.device() &&
           other.targets().front() == queue.targets().front();
  }

  bool read(Generator &generator, const SmallFill &fill, uint64_t count,
            void *out) {
    std::optional<Scaling> scaling = Scaling::of(fill);
    if (!scaling)
      return readUnscaled(generator, fill, count, out);
    if (!readUnscaled(
            generator,
            {fill.distribution, {}, fill.dtype, fill.endpoint, fill.programs},
            count, out))
      return false;
    scaling->apply(out, count);
    return true;
  }

private:
  bool readUnscaled(Generator &generator, const SmallFill &fill, uint64_t count,
                    void *out) {
    GeneratorState state = generator.getState();
    Window *window = hasOthersOffloaders() ? nullptr : find(fill, state);
    if (!window)
      return false;
    window->lastUse = ++uses;
    window->read(generator.reserve(count, state.engine), count,
                 static_cast<std::byte *>(out), scratch.data());
    return true;
  }

  Window *find(const SmallFill &fill, const GeneratorState &state) {
    for (Window &window : windows)
      if (window.holds(fill, state))
        return &window;
    DirectFill *kind = findKind(fill, state);
    if (!kind || !kind->hasCode())
      return nullptr;
    Window &oldest = *std::ranges::min_element(windows, {}, &Window::lastUse);
    oldest.open(*kind, fill);
    return &oldest;
  }

  DirectFill *findKind(const SmallFill &fill, const GeneratorState &state) {
    if (!std::ranges::all_of(fill.parameters, [](const Argument &parameter) {
          return std::holds_alternative<Scalar>(parameter);
        }))
      return nullptr;
    for (const std::unique_ptr<DirectFill> &kind : kinds)
      if (kind->serves(fill, state.engine))
        return kind.get();
    if (!fill.programs)
      return nullptr;
    auto kind =
        std::make_unique<DirectFill>(fill, state, queue, scratch.data());
    return kinds.emplace_back(std::move(kind)).get();
  }

  Queue queue{hostQueue().device(), {.threads = 1}};
  std::vector<std::unique_ptr<DirectFill>> kinds;
  std::array<Window, windowCount> windows;
  uint64_t uses = 0;
  alignas(64) std::array<std::byte, DirectFill::capacity * 8> scratch;
};

/// A plain pointer, as a static destructor may draw after the thread's own.
constinit thread_local Windows *thisThreads = nullptr;

Windows *findWindows(const SmallFill &fill) {
  if (!thisThreads && fill.programs) {
    struct Owner {
      ~Owner() { delete std::exchange(thisThreads, nullptr); }
    };
    static thread_local Owner owner;
    thisThreads = new Windows;
  }
  return thisThreads;
}

/// 0 unless the shape is small.
int64_t countIfSmall(const Shape &shape) {
  int64_t count = 1;
  for (int64_t extent : shape) {
    if (extent < 1 || extent > maxCount || count * extent > maxCount)
      return 0;
    count *= extent;
  }
  return count;
}

bool hasProvider(const Queue &queue) {
  for (const ScopeNode *node = innermostScopeNode(); node;
       node = node->outer.get())
    if (node->provider && node->activation->queue == queue)
      return true;
  return false;
}

} // namespace

std::optional<Scalar> detail::trySampleOne(Generator &generator,
                                           const SmallFill &fill) {
  alignas(uint64_t) std::array<std::byte, sizeof(uint64_t)> sample{};
  Windows *windows = findWindows(fill);
  if (!windows || !windows->read(generator, fill, 1, sample.data()))
    return std::nullopt;
  return Scalar::fromBits(fill.dtype, std::bit_cast<uint64_t>(sample));
}

std::optional<Array> detail::trySample(Generator &generator,
                                       const SmallFill &fill,
                                       const Shape &shape,
                                       const Placement &on) {
  int64_t count = countIfSmall(shape);
  std::optional<Queue> queue = on.queue() ? on.queue() : peekCurrentQueue();
  if (count == 0 || !queue || queue->device().backend() != Backend::Native ||
      hasProvider(*queue))
    return std::nullopt;
  Windows *windows = findWindows(fill);
  if (!windows || !windows->runsLike(*queue))
    return std::nullopt;
  // No other work can see a new array, so there is nothing to schedule.
  Array out = Array::empty(shape, fill.dtype, std::move(*queue));
  if (!windows->read(generator, fill, count, out.memory().hostData()))
    return std::nullopt;
  return out;
}
