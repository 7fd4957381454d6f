// How the runtime calls compiled kernels. Artifacts depend on all of it.
//
// On every target a kernel receives its item and a list of 64-bit slots:
//
//   if it takes an rng:   seed, stream   (item i draws from stream + i)
//   a scalar parameter:   its bits, zero-extended
//   an array parameter:   memory, offset, extents..., strides...
//   a tally or a bank:    as JournalAbi.h says
//   if it prints:         as JournalAbi.h says
//   each result:          memory, offset
//
// Offsets and strides are signed and count elements. Item i writes element j of
// a result at offset + i * length + j, modulo 2^64, with a length of 1 for a
// scalar. An index that fails its check is replaced by 0, so an empty array
// must have strides of 0 and a readable element at its offset.

#ifndef KYBOS_RUNTIME_KERNELABI_H
#define KYBOS_RUNTIME_KERNELABI_H

#include <array>
#include <atomic>
#include <cstdint>
#include <limits>

namespace kybos::abi {

inline constexpr int64_t noFailure = std::numeric_limits<int64_t>::max();

/// The first check that failed in the lowest failing item.
struct Failure {
  int64_t item = noFailure;
  /// An index into the code's failure sites.
  int64_t site = 0;
  std::array<int64_t, 2> details{};
};

/// One call of native code, which runs the items [first, first + count).
struct NativeFrame {
  const uint64_t *slots;
  int64_t first;
  int64_t count;
  /// Polled between items and inside loops: items from this one on may be
  /// abandoned. It starts at `noFailure`; the runtime lowers it when an item
  /// fails, and sets it to 0 to cancel.
  const std::atomic<int64_t> *stopAt;
  /// Written only on failure, after which higher items are abandoned.
  Failure failure;
  /// Set by code that gave new items to lanes whose own had ended. Such a call
  /// ends with idle lanes, so it should be given many items.
  int64_t hasRefilled = 0;
};

/// A native image is position-independent code with its constants. It imports
/// nothing and writes nothing of its own: copy it to a page boundary, make it
/// executable and call its entry.
using NativeEntry = void (*)(NativeFrame *);

/// A count that is a multiple of this leaves no lane idle on any target.
inline constexpr int64_t widestVector = 64;

} // namespace kybos::abi

#endif // KYBOS_RUNTIME_KERNELABI_H
