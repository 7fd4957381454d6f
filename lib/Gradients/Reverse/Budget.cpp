#include "Budget.h"

#include "kybos/Transforms/Arrays.h"

#include <map>

using namespace mlir;

namespace kybos::ir {

/// With fewer, the time that a long loop takes would near the square of its
/// length. More would make finding one's way among them slow.
static constexpr int64_t fewestCheckpoints = 8, mostCheckpoints = 64;

/// What a tape of every step takes.
static int64_t mostBytes(const Rewinder &loop) {
  if (loop.getBytesPerStep() == 0)
    return 0;
  int64_t steps = loop.getKnownSteps().value_or(INT64_MAX);
  return std::min(steps, maxLocalBytes + 1) * loop.getBytesPerStep();
}

static int64_t fewestBytes(const Rewinder &loop) {
  return std::min(mostBytes(loop),
                  loop.getBytesPerStep() +
                      fewestCheckpoints * loop.getBytesPerCheckpoint());
}

/// Most goes to the tape, since a loop that fits on it is never replayed.
static void fit(Rewinder &loop, int64_t bytes) {
  if (bytes >= mostBytes(loop))
    return loop.holdEveryStep();
  int64_t each = loop.getBytesPerCheckpoint();
  int64_t checkpoints = std::clamp((bytes - loop.getBytesPerStep()) / 4 /
                                       std::max<int64_t>(each, 1),
                                   fewestCheckpoints, mostCheckpoints);
  loop.hold((bytes - checkpoints * each) / loop.getBytesPerStep(), checkpoints);
}

LogicalResult shareMemory(KernelOp kernel, std::deque<Rewinder> &loops) {
  // So far each shelf has one place.
  int64_t needed = countLocalBytes(kernel);
  std::multimap<int64_t, Rewinder *> byAppetite;
  for (Rewinder &loop : loops) {
    needed += fewestBytes(loop) - loop.getBytesPerStep() -
              loop.getBytesPerCheckpoint();
    byAppetite.emplace(mostBytes(loop) - fewestBytes(loop), &loop);
  }
  if (needed > maxLocalBytes)
    return kernel.emitError("reverse mode needs ")
           << needed << " bytes an item for copies of this kernel's local "
           << "arrays, and the limit is " << maxLocalBytes
           << "; make the arrays smaller, or use forward mode";

  // Taking all that a CPU allows would narrow its vectors.
  int64_t budget = needed <= maxDeviceLocalBytes
                       ? maxDeviceLocalBytes
                       : std::min(3 * needed, maxLocalBytes);
  int64_t spare = budget - needed, left = std::ssize(loops);
  for (auto [appetite, loop] : byAppetite) {
    int64_t more = std::min(spare / left--, appetite);
    fit(*loop, fewestBytes(*loop) + more);
    spare -= more;
  }
  return success();
}

} // namespace kybos::ir
