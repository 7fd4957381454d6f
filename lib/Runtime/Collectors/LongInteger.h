// The long arithmetic that reading a tally takes. It allocates nothing, as a
// tally may have many millions of bins.

#ifndef KYBOS_LIB_RUNTIME_COLLECTORS_LONGINTEGER_H
#define KYBOS_LIB_RUNTIME_COLLECTORS_LONGINTEGER_H

#include "kybos/Runtime/ExactSum.h"

namespace kybos::detail {

/// A number in two's complement, whose limb k has the unit of a tally's band k.
/// Only the limbs [first, end) are in use, and results must fit in them.
class LongInteger {
public:
  static constexpr unsigned maxLimbs = 38;

  LongInteger() = default;
  LongInteger(unsigned first, unsigned end) : first(first), end(end) {}

  /// Both of these take a number with the same limbs in use.
  void assign(const LongInteger &other);
  void addProduct(const LongInteger &other, int64_t factor);
  void add(unsigned limb, Int128 addend);

  struct Limbs {
    unsigned first;
    std::span<const uint64_t> values;
  };
  /// The fewest limbs that hold the number: none for zero.
  Limbs trimmed() const;

  /// Rounds the quotient once, to nearest.
  double dividedBy(int64_t divisor) const;

  /// fraction * 2^exponent, which no double may be able to hold.
  struct Scaled {
    double fraction;
    int exponent;
  };
  Scaled magnitude() const;

private:
  /// The 64 highest bits of the magnitude of a quotient. The lowest is also set
  /// if any below it is.
  struct Leading {
    uint64_t bits;
    int exponent;
  };
  Leading leadingBits(uint64_t divisor) const;
  bool isNegative() const { return static_cast<int64_t>(limbs[end - 1]) < 0; }

  unsigned first = 0;
  unsigned end = 1;
  std::array<uint64_t, maxLimbs> limbs{};
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_COLLECTORS_LONGINTEGER_H
