// How many items one thread takes at a time.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_NATIVE_CHUNKSIZES_H
#define KYBOS_LIB_RUNTIME_DRIVERS_NATIVE_CHUNKSIZES_H

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace kybos::detail {

inline int64_t wholeGrains(int64_t items, int64_t grain) {
  return std::max<int64_t>(items / grain, 1) * grain;
}

/// An item's cost is unknown, so a thread starts small and follows the clock.
///
/// A call that refills its lanes ends by waiting for its longest items, so it
/// must be long beside them. The thread's first chunk, which is little more
/// than such a wait, shows how long that is.
class ChunkSizes {
public:
  ChunkSizes(int64_t grain, int64_t threads)
      : grain(grain), threads(threads), wanted(grain) {}

  /// Chunks shrink towards the end, so that the threads finish together.
  int64_t choose(int64_t left, bool refills) const {
    int64_t share =
        threads == 1 ? INT64_MAX : left / (refills ? threads : 2 * threads);
    return std::min(
        left, wholeGrains(std::min(wanted, std::max(share, least)), grain));
  }

  /// Call it as a chunk ends, with how many words it has appended to banks.
  void learn(int64_t count, bool refills, int64_t bankedWords) {
    Clock::time_point now = Clock::now();
    Clock::duration took = now - started + Clock::duration(1);
    started = now;
    if (firstTook == Clock::duration::zero())
      firstTook = took;
    if (refills) {
      auto itemsIn = [&](Clock::duration time) {
        return std::min(count, INT64_MAX / 256) *
               std::min<int64_t>(4 * time / took, 256) / 4;
      };
      wanted = itemsIn(refilledChunkTime);
      // A chunk's entries are ordered when it ends, and fastest if they are
      // still in the cache. That matters only where they come quickly.
      int64_t cached = std::max(std::min(count, INT64_MAX / cachedWords) *
                                    cachedWords / (bankedWords + 1),
                                leastBankingItems);
      if (bankedWords > 0 && cached < itemsIn(bankingChunkTime))
        wanted = cached;
      wanted = std::max({wanted, itemsIn(32 * firstTook), count / 4});
      least = itemsIn(firstTook);
    } else if (took < chunkTime / 2) {
      wanted = std::min(count, INT64_MAX / 8) * (took < chunkTime / 8 ? 8 : 2);
    } else if (took > chunkTime * 2) {
      wanted = count / (took / chunkTime);
    }
  }

private:
  using Clock = std::chrono::steady_clock;

  /// Long enough to hide the cost of claiming a chunk, and short enough that
  /// the threads finish together.
  static constexpr std::chrono::microseconds chunkTime{100};
  static constexpr std::chrono::milliseconds refilledChunkTime{25};
  static constexpr std::chrono::milliseconds bankingChunkTime{2};
  static constexpr int64_t cachedWords = 1 << 14, leastBankingItems = 4096;

  const int64_t grain;
  const int64_t threads;
  int64_t wanted;
  int64_t least = 0;
  Clock::time_point started = Clock::now();
  Clock::duration firstTook{};
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DRIVERS_NATIVE_CHUNKSIZES_H
