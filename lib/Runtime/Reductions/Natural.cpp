#include "Reductions/Natural.h"

#include <algorithm>
#include <functional>
#include <limits>

using namespace kybos;
using namespace kybos::detail;

/// Rounds bits * 2^exponent, or a little more than that. `bits` has 60 bits.
static double roundToDouble(uint64_t bits, int exponent, bool hasMore) {
  constexpr int lowestPlace = -1074;
  int place = std::max(exponent + 60 - 53, lowestPlace);
  int dropped = place - exponent;
  if (dropped > 60)
    return 0;
  uint64_t kept = bits >> dropped;
  uint64_t rest = bits - (kept << dropped);
  uint64_t half = uint64_t{1} << (dropped - 1);
  kept += rest > half || (rest == half && (hasMore || kept % 2 != 0));
  if (place > 1023 - 52)
    return std::numeric_limits<double>::infinity();
  // The leading bit carries into the exponent field, up to infinity's.
  return std::bit_cast<double>((uint64_t(place - lowestPlace) << 52) + kept);
}

Natural::Natural(uint64_t value)
    : Natural({uint32_t(value), uint32_t(value >> digitBits)}, 0) {}

Natural::Natural(std::vector<uint32_t> all, int lowest)
    : digits(std::move(all)), exponent(lowest) {
  while (!digits.empty() && digits.back() == 0)
    digits.pop_back();
  auto first = std::ranges::find_if(digits, std::identity());
  exponent += digitBits * (first - digits.begin());
  digits.erase(digits.begin(), first);
}

std::vector<uint32_t> Natural::digitsFrom(int lowerExponent) const {
  std::vector<uint32_t> all((exponent - lowerExponent) / digitBits);
  all.insert(all.end(), digits.begin(), digits.end());
  return all;
}

uint32_t Natural::digitAt(int lowest) const {
  int index = (lowest - exponent) / digitBits;
  return index >= 0 && index < std::ssize(digits) ? digits[index] : 0;
}

Natural Natural::timesPowerOfTwo(int power) const {
  int shift = power & (digitBits - 1);
  return *this * Natural({uint32_t{1} << shift}, power - shift);
}

Natural Natural::operator+(const Natural &other) const {
  int lowest = std::min(exponent, other.exponent);
  std::vector<uint32_t> left = digitsFrom(lowest);
  std::vector<uint32_t> right = other.digitsFrom(lowest);
  left.resize(std::max(left.size(), right.size()) + 1);
  right.resize(left.size());
  uint64_t running = 0;
  for (size_t i = 0; i < left.size(); ++i) {
    running += uint64_t{left[i]} + right[i];
    left[i] = running;
    running >>= digitBits;
  }
  return {std::move(left), lowest};
}

Natural Natural::operator*(const Natural &other) const {
  std::vector<uint32_t> product(digits.size() + other.digits.size());
  for (size_t i = 0; i < digits.size(); ++i) {
    uint64_t running = 0;
    for (size_t j = 0; j < other.digits.size(); ++j) {
      running += uint64_t{digits[i]} * other.digits[j] + product[i + j];
      product[i + j] = running;
      running >>= digitBits;
    }
    product[i + other.digits.size()] = running;
  }
  return {std::move(product), exponent + other.exponent};
}

Natural Natural::operator-(const Natural &other) const {
  int lowest = std::min(exponent, other.exponent);
  std::vector<uint32_t> left = digitsFrom(lowest);
  std::vector<uint32_t> right = other.digitsFrom(lowest);
  left.resize(std::max(left.size(), right.size()));
  right.resize(left.size());
  int64_t running = 0;
  for (size_t i = 0; i < left.size(); ++i) {
    running += int64_t{left[i]} - right[i];
    left[i] = running;
    running >>= digitBits;
  }
  return running < 0 ? Natural(0) : Natural(std::move(left), lowest);
}

Natural Natural::dividedBy(std::initializer_list<uint64_t> divisors) const {
  int extraDigits = 4 + 2 * static_cast<int>(divisors.size());
  int lowest = exponent - extraDigits * digitBits;
  std::vector<uint32_t> all = digitsFrom(lowest);
  bool isInexact = false;
  for (uint64_t divisor : divisors) {
    UInt128 remainder = 0;
    for (size_t i = all.size(); i-- > 0;) {
      remainder = remainder << digitBits | all[i];
      all[i] = remainder / divisor;
      remainder %= divisor;
    }
    isInexact |= remainder != 0;
  }
  Natural quotient(std::move(all), lowest);
  quotient.isTruncated = isInexact;
  return quotient;
}

int Natural::top() const {
  return exponent + digitBits * static_cast<int>(digits.size()) -
         std::countl_zero(digits.back());
}

UInt128 Natural::bitsFrom(int lowest, bool &hasMore) const {
  UInt128 bits = 0;
  hasMore = isTruncated;
  for (size_t i = 0; i < digits.size(); ++i) {
    int shift = exponent + digitBits * static_cast<int>(i) - lowest;
    if (shift >= 0) {
      bits |= UInt128{digits[i]} << shift;
      continue;
    }
    int dropped = std::min(-shift, digitBits);
    uint64_t kept = uint64_t{digits[i]} >> dropped;
    bits |= kept;
    hasMore |= kept << dropped != digits[i];
  }
  return bits;
}

double Natural::toDouble() const {
  if (digits.empty())
    return 0;
  int lowest = top() - 60;
  bool hasMore = false;
  UInt128 bits = bitsFrom(lowest, hasMore);
  return roundToDouble(bits, lowest, hasMore);
}

double Natural::squareRoot() const {
  if (digits.empty())
    return 0;
  // An even exponent, and 119 or 120 bits, which have a root of 60.
  int lowest = (top() - 119) & ~1;
  bool hasMore = false;
  UInt128 bits = bitsFrom(lowest, hasMore);
  uint64_t root = 0;
  for (uint64_t bit = uint64_t{1} << 59; bit != 0; bit >>= 1)
    if (UInt128{root | bit} * (root | bit) <= bits)
      root |= bit;
  return roundToDouble(root, lowest / 2,
                       hasMore || UInt128{root} * root != bits);
}
