// What a device does with the values that it reduces.

#ifndef KYBOS_LIB_TARGET_DEVICE_ACCUMULATOR_H
#define KYBOS_LIB_TARGET_DEVICE_ACCUMULATOR_H

#include "Memory.h"
#include "kybos/Runtime/Scalar.h"

#include <functional>

namespace kybos::ir {

/// A total has too many words for registers, and most values reach only a few.
/// So a work item holds a *window* of them, which an i64 names. When a value
/// needs another, and at its end, it adds the words that it holds to a shared
/// total, one atomic for each that is not zero.
struct Accumulator {
  /// How many i64 a total has, and how many of them a window has.
  unsigned words;
  unsigned held;
  /// These take the value as an integer with its bits. The first gives
  /// `current` if the value fits there.
  std::function<Expr(Expr bits, Expr current)> windowFor;
  std::function<Exprs(Exprs held, Expr bits, Expr window)> add;
  /// Where a word of a window is in the total.
  std::function<Expr(Expr window, Expr word)> placeOf;
};

/// The exact sum that abi::Digits lays out, and for a mean that of the squares.
/// One entry serves both, so `withSquares` is known only when it runs.
Accumulator exactSumOf(DType dtype, Expr withSquares);

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_DEVICE_ACCUMULATOR_H
