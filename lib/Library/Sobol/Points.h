// Sobol's points and their scrambling (docs/sobol.md). A coordinate is an i32
// of binary digits with the first in bit 0, so that a sum's or a product's
// carries run from each digit to the later ones.

#ifndef KYBOS_LIBRARY_SOBOL_POINTS_H
#define KYBOS_LIBRARY_SOBOL_POINTS_H

#include "kybos/Library/Expr.h"

namespace kybos::ir::sobol {

inline constexpr int64_t dimensions = 21201;
/// A point's index has at most this many bits.
inline constexpr unsigned indexBits = 52;

/// The XOR of the direction numbers that the bits of `index` pick. Both
/// operands are i64, and `dimension` is in range.
Expr coordinate(Expr dimension, Expr index);

/// A 32-bit hash, with the constants of MurmurHash3's last step.
Expr mix(Expr word);

/// Flips each digit by a hash of the digits before it and of the three keys.
Expr scramble(Expr digits, Expr dimension, llvm::ArrayRef<Expr> keys);

/// The digits as a word, with the first in the highest bit.
Expr reverseBits(Expr digits);

} // namespace kybos::ir::sobol

#endif // KYBOS_LIBRARY_SOBOL_POINTS_H
