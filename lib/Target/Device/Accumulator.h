// What a device does with the values that it reduces.

#ifndef KYBOS_LIB_TARGET_DEVICE_ACCUMULATOR_H
#define KYBOS_LIB_TARGET_DEVICE_ACCUMULATOR_H

#include "Memory.h"
#include "kybos/Runtime/Scalar.h"

#include <functional>

namespace kybos::ir {

/// A work item adds its values to words of its own, then merges each word into
/// a shared total with one atomic. All words start as zeros, so merging a zero
/// must change nothing.
struct Accumulator {
  /// How many i64 a total has.
  unsigned words;
  /// Takes the value as an integer with its bits.
  std::function<void(FlatMemory total, Expr bits)> add;
  mlir::arith::AtomicRMWKind merge;
};

/// The exact sum that abi::Digits lays out, and for a mean that of the squares.
/// One entry serves both, so `withSquares` is known only when it runs.
Accumulator exactSumOf(DType dtype, Expr withSquares);

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_DEVICE_ACCUMULATOR_H
