// Reads the totals that a device's sum entries have added up.

#include "kybos/Runtime/DeviceAbi.h"

#include <algorithm>

namespace kybos::abi {

/// Neighbouring work items add to different totals, so few atomics collide.
static constexpr size_t wantedTotals = 32;
/// A work item takes enough rows to pay for publishing its digits, and more
/// only once there are enough work items to occupy a large GPU.
static constexpr uint64_t fewestRows = 32, mostRows = 128;
static constexpr uint64_t wantedWorkItems = 1 << 18;

Reduction::Reduction(const Result &result, bool withSquares)
    : dtype(result.dtype), columns(result.length.value_or(1)),
      copies(std::max<size_t>(wantedTotals / columns, 1)),
      withSquares(withSquares) {}

size_t Reduction::totalsBytes() const {
  return copies * columns * digitsOf(dtype).words() * sizeof(int64_t);
}

std::array<uint64_t, SumArgumentCount>
Reduction::arguments(uint64_t totals, uint64_t values, int64_t rows) const {
  auto count = static_cast<uint64_t>(rows);
  uint64_t rowsPerWorkItem =
      std::clamp(count * columns / wantedWorkItems, fewestRows, mostRows);
  uint64_t workItemsPerColumn = std::clamp<uint64_t>(
      count / rowsPerWorkItem, 1, maxDispatchItems / columns);
  return {totals,
          values,
          count * columns,
          columns,
          workItemsPerColumn * columns,
          copies,
          withSquares};
}

std::vector<int64_t> Reduction::addCopies(std::span<const int64_t> totals,
                                          size_t column) const {
  std::vector<int64_t> total(digitsOf(dtype).words());
  for (size_t copy = 0; copy < copies; ++copy)
    for (size_t i = 0; i < total.size(); ++i)
      total[i] += totals[(copy * columns + column) * total.size() + i];
  return total;
}

static ExactSum readSum(DType dtype, std::span<const int64_t> total) {
  using Limits = std::numeric_limits<double>;
  constexpr std::array nonFinite{Limits::infinity(), -Limits::infinity(),
                                 Limits::quiet_NaN()};
  Digits digits = digitsOf(dtype);
  ExactSum sum(dtype);
  sum.addDigits(total.first(digits.sum), digits.lowestExponent);
  for (size_t i = 0; i < nonFinite.size(); ++i)
    if (total.last(nonFinite.size())[i] != 0)
      sum.add(nonFinite[i]);
  return sum;
}

void Reduction::merge(std::span<const int64_t> totals,
                      std::span<ExactSum> sums) const {
  for (size_t column = 0; column < columns; ++column)
    sums[column].merge(readSum(dtype, addCopies(totals, column)));
}

void Reduction::merge(std::span<const int64_t> totals, int64_t rows,
                      std::span<Estimate> means) const {
  Digits digits = digitsOf(dtype);
  for (size_t column = 0; column < columns; ++column) {
    std::vector<int64_t> total = addCopies(totals, column);
    means[column].merge(Estimate::fromDigits(
        readSum(dtype, total), rows,
        std::span(total).subspan(digits.sum, digits.squares),
        2 * digits.lowestExponent));
  }
}

} // namespace kybos::abi
