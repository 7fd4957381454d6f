#include "Ranks/Reduce.h"

#include "Contract/Dispatch.h"
#include "kybos/Process/FloatModes.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

using namespace kybos;
using namespace kybos::detail;

namespace {

/// A number that is `rounded`, the nearest double, plus about `rest`.
struct Split {
  double rounded;
  double rest;
};

/// Knuth's TwoSum. The rest is exact, or NaN if anything is not finite.
Split addExactly(double left, double right) {
  double sum = left + right;
  double rightPart = sum - left;
  return {sum, (left - (sum - rightPart)) + (right - rightPart)};
}

template <typename Float>
Split sumSlowly(std::span<const Float> values) {
  ExactSum sum;
  for (double value : values)
    sum.add(value);
  double rounded = sum.toDouble();
  sum.add(-rounded);
  return {rounded, sum.toDouble()};
}

/// Two doubles nearly always hold the exact sum of a few values.
template <typename Float>
Split sumExactly(std::span<const Float> values) {
  double high = 0;
  double low = 0;
  for (double value : values) {
    Split upper = addExactly(high, value);
    Split lower = addExactly(low, upper.rest);
    if (lower.rest != 0)
      return sumSlowly(values);
    high = upper.rounded;
    low = lower.rounded;
  }
  return addExactly(high, low);
}

/// Rounding to an odd double first keeps the second rounding from erring.
float roundToFloat(Split sum) {
  bool isEven = (std::bit_cast<uint64_t>(sum.rounded) & 1) == 0;
  if (std::isfinite(sum.rounded) && sum.rest != 0 && isEven)
    sum.rounded = std::nextafter(sum.rounded, sum.rest * HUGE_VAL);
  return static_cast<float>(sum.rounded);
}

/// As in kernels: NaN wins, and -0 is below +0.
template <typename Float>
Float extreme(std::span<const Float> values, bool isMin) {
  Float best = values.front();
  for (Float value : values)
    if (std::isnan(value) || (value == best ? std::signbit(value) == isMin
                              : isMin       ? value < best
                                            : value > best))
      best = value;
  return best;
}

template <std::floating_point Result, typename T>
std::optional<Result> combine(std::span<const T> values, ReduceOp op) {
  if (op == ReduceOp::Sum) {
    Split sum = sumExactly(values);
    return std::is_same_v<T, float> ? roundToFloat(sum) : sum.rounded;
  }
  if (op != ReduceOp::Prod)
    return extreme(values, op == ReduceOp::Min);
  T product = 1;
  for (T value : values)
    product *= value;
  return product;
}

template <std::integral Result, typename T>
std::optional<Result> combine(std::span<const T> values, ReduceOp op) {
  if (op == ReduceOp::Min)
    return std::ranges::min(values);
  if (op == ReduceOp::Max)
    return std::ranges::max(values);
  Int128 total = op == ReduceOp::Prod;
  if (op == ReduceOp::Prod && std::ranges::count(values, T{0}) != 0)
    return 0;
  for (T value : values)
    if (op == ReduceOp::Sum ? __builtin_add_overflow(total, value, &total)
                            : __builtin_mul_overflow(total, value, &total))
      return std::nullopt;
  if (total < std::numeric_limits<Result>::min() ||
      total > std::numeric_limits<Result>::max())
    return std::nullopt;
  return static_cast<Result>(total);
}

template <typename T, typename Result = T>
std::optional<Bytes> reduceAs(const std::vector<Bytes> &byRank, ReduceOp op) {
  size_t count = byRank.front().size() / sizeof(T);
  Bytes results(count * sizeof(Result));
  std::vector<T> values(byRank.size());
  for (size_t i = 0; i < count; ++i) {
    for (size_t rank = 0; rank < values.size(); ++rank)
      std::memcpy(&values[rank], &byRank[rank][i * sizeof(T)], sizeof(T));
    std::optional<Result> result = combine<Result, T>(values, op);
    if (!result)
      return std::nullopt;
    std::memcpy(&results[i * sizeof(Result)], &*result, sizeof(Result));
  }
  return results;
}

} // namespace

std::optional<Bytes> detail::reduceElements(const std::vector<Bytes> &byRank,
                                            DType dtype, ReduceOp op) {
  DefaultFloatModes modes;
  return dispatch(dtype, [&]<typename T>(T) {
    if constexpr (!std::is_same_v<T, bool>)
      return reduceAs<T>(byRank, op);
    else
      return op == ReduceOp::Sum ? reduceAs<uint8_t, int64_t>(byRank, op)
                                 : reduceAs<uint8_t>(byRank, op);
  });
}
