#include "Collectors/LongInteger.h"

#include "kybos/Runtime/JournalAbi.h"

#include <algorithm>
#include <cmath>

using namespace kybos;
using namespace kybos::detail;

namespace {
__extension__ using TwoLimbs = unsigned __int128;
} // namespace

void LongInteger::assign(const LongInteger &other) {
  std::copy(other.limbs.begin() + first, other.limbs.begin() + end,
            limbs.begin() + first);
}

void LongInteger::add(unsigned limb, Int128 addend) {
  for (; addend != 0 && limb < end; ++limb) {
    bool carries = __builtin_add_overflow(
        limbs[limb], static_cast<uint64_t>(addend), &limbs[limb]);
    addend = (addend >> 64) + carries;
  }
}

void LongInteger::addProduct(const LongInteger &other, int64_t factor) {
  Int128 carry = 0;
  for (unsigned limb = first; limb < end; ++limb) {
    carry += Int128{other.limbs[limb]} * factor + limbs[limb];
    limbs[limb] = static_cast<uint64_t>(carry);
    carry >>= 64;
  }
}

LongInteger::Limbs LongInteger::trimmed() const {
  unsigned low = first, high = end;
  while (low < high && limbs[low] == 0)
    ++low;
  while (high - low > 1 && static_cast<int64_t>(limbs[high - 1]) ==
                               static_cast<int64_t>(limbs[high - 2]) >> 63)
    --high;
  return {low, std::span(limbs).subspan(low, high - low)};
}

LongInteger::Leading LongInteger::leadingBits(uint64_t divisor) const {
  auto [low, values] = trimmed();
  // The lowest limb is not zero, so a negation carries no further.
  auto limbAt = [&](int64_t i) -> uint64_t {
    if (i < 0 || !isNegative())
      return i < 0 ? 0 : values[i];
    return i == 0 ? -values[i] : ~values[i];
  };
  if (values.empty())
    return {0, 0};

  // Long division, until two limbs of the quotient are known.
  TwoLimbs quotient = 0, remainder = 0;
  auto next = std::ssize(values);
  while (quotient >> 64 == 0) {
    remainder = remainder << 64 | limbAt(--next);
    auto digit =
        static_cast<uint64_t>(divisor == 1 ? remainder : remainder / divisor);
    remainder -= TwoLimbs{digit} * divisor;
    quotient = quotient << 64 | digit;
  }
  int spare = std::countl_zero(static_cast<uint64_t>(quotient >> 64));
  quotient <<= spare;
  bool hasMore =
      next > 0 || remainder != 0 || static_cast<uint64_t>(quotient) != 0;
  return {static_cast<uint64_t>(quotient >> 64) | hasMore,
          abi::lowestExponent + 64 * static_cast<int>(low + next + 1) - spare};
}

double LongInteger::dividedBy(int64_t divisor) const {
  constexpr int leastExponent = -1074;
  auto [bits, exponent] = leadingBits(divisor);
  if (bits == 0)
    return 0;
  // A subnormal has fewer bits than 53, and must not be rounded twice.
  int dropped = std::min(std::max(64 - 53, leastExponent - exponent), 66);
  TwoLimbs half = TwoLimbs{1} << (dropped - 1);
  auto kept = static_cast<int64_t>(
      (bits + half - 1 + (TwoLimbs{bits} >> dropped & 1)) >> dropped);
  double rounded = std::ldexp(static_cast<double>(kept), exponent + dropped);
  return isNegative() ? -rounded : rounded;
}

LongInteger::Scaled LongInteger::magnitude() const {
  auto [bits, exponent] = leadingBits(1);
  return {static_cast<double>(bits), exponent};
}
