// Sums and means that round once, so that order and grouping cannot matter.

#ifndef KYBOS_RUNTIME_EXACTSUM_H
#define KYBOS_RUNTIME_EXACTSUM_H

#include "kybos/Runtime/Scalar.h"

#include <array>
#include <span>

namespace kybos {

__extension__ using Int128 = __int128;

namespace detail {
/// A signed number in 32-bit digits, the first of weight 2^LowestExponent. Each
/// digit has 64 bits of room, so that carries can wait.
template <int LowestExponent, size_t Count>
struct FixedPoint {
  static constexpr int lowestExponent = LowestExponent;
  std::array<int64_t, Count> digits{};
  uint32_t uncarried = 0;
};
/// Wide enough for 2^63 of the largest doubles, or of their squares.
using SumDigits = FixedPoint<-1088, 72>;
using SquareDigits = FixedPoint<-2176, 138>;

struct Moments;
} // namespace detail

class ExactSum {
public:
  /// A sum of no values of this type.
  explicit ExactSum(DType dtype = DType::F64) : type(dtype) {}

  DType dtype() const { return type; }
  /// `values` has the sum's type, and `stride` counts elements.
  void add(const void *values, size_t count, size_t stride = 1);
  void add(Scalar value);
  /// Adds digits[i] * 2^(lowestExponent + 32 i), as a device has summed them.
  void addDigits(std::span<const int64_t> digits, int lowestExponent);
  /// TypeError if the types differ.
  void merge(const ExactSum &other);

  /// Rounded once, to nearest.
  double toDouble() const;
  /// TypeError for a sum of floats.
  Int128 toInteger() const;
  /// Every digit of an integer; the shortest text for a float.
  std::string str() const;

  /// Equal sums give equal bytes.
  std::vector<std::byte> serialize() const;
  static ExactSum parse(std::span<const std::byte> bytes);
  bool operator==(const ExactSum &other) const;

private:
  friend class Estimate;
  friend struct detail::Moments;

  detail::SumDigits finite;
  /// The infinities and NaN seen, as a set of flags.
  uint8_t nonFinite = 0;
  DType type;
};

/// A mean with its standard error, from exact sums of values and squares.
class Estimate {
public:
  /// The items whose numbers leave one remainder.
  struct Replicate {
    ExactSum sum;
    int64_t count = 0;

    bool operator==(const Replicate &) const = default;
  };

  /// With replicates, item i belongs to replicate i % replicates, and the error
  /// comes from how they differ. So the items need not be independent.
  explicit Estimate(DType dtype = DType::F64, uint32_t replicates = 0)
      : total(dtype), parts(replicates, {ExactSum(dtype)}) {}
  /// From `count` values that a device has summed, their squares as digits.
  static Estimate fromDigits(const ExactSum &sum, int64_t count,
                             std::span<const int64_t> squares,
                             int lowestExponent);

  /// These two are a ValueError if there are replicates.
  void add(const void *values, size_t count, size_t stride = 1);
  void add(Scalar value);
  /// The values of the items from `first` on.
  void addItems(int64_t first, const void *values, size_t count,
                size_t stride = 1);
  /// ValueError if the numbers of replicates differ.
  void merge(const Estimate &other);

  /// Both are rounded once. The mean of nothing is NaN, and so is the standard
  /// error (with n - 1) of fewer than two values or of any that is not finite.
  double value() const;
  double standardError() const;
  int64_t count() const { return items; }
  const ExactSum &sum() const { return total; }
  std::span<const Replicate> replicates() const { return parts; }
  /// Those of the standard error, for Student's t.
  int64_t degreesOfFreedom() const;
  /// Of the values, rounded once. NaN unless `count() - ddof` is positive and
  /// every value is finite.
  double variance(int64_t ddof = 1) const;
  double standardDeviation(int64_t ddof = 1) const;

  std::vector<std::byte> serialize() const;
  static Estimate parse(std::span<const std::byte> bytes);
  bool operator==(const Estimate &other) const;

private:
  friend struct detail::Moments;

  ExactSum total;
  std::vector<Replicate> parts;
  detail::SquareDigits squares;
  int64_t items = 0;
};

} // namespace kybos

#endif // KYBOS_RUNTIME_EXACTSUM_H
