#include "Collectors/TallyState.h"

#include <algorithm>
#include <cmath>

using namespace kybos;
using namespace kybos::detail;

static constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

static void reset(CellSum &sum, const CellSum &zero) {
  sum.nonFinite = 0;
  sum.finite.assign(zero.finite);
}

std::vector<double> detail::totalsOver(const TallyState &tally, Cells &cells,
                                       int64_t divisor) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  std::vector<double> totals(tally.bins);
  int64_t batches = tally.batches();
  Cells::Reader reader(cells);
  CellSum sum = reader.zero();
  for (int64_t bin = 0; bin < tally.bins; ++bin) {
    if (int64_t cell = reader.skipZeros(bin * batches); cell != bin * batches)
      bin = cell / batches;
    if (bin == tally.bins)
      break;
    reset(sum, reader.zero());
    for (int64_t batch = 0; batch < batches; ++batch)
      reader.read(bin * batches + batch, sum);
    totals[bin] = sum.nonFinite == 0   ? sum.finite.dividedBy(divisor)
                  : sum.nonFinite == 1 ? infinity
                  : sum.nonFinite == 2 ? -infinity
                                       : notANumber;
  }
  return totals;
}

/// With n items and the total t in each of B batches, and N and T in all, the
/// variance of the mean is the sum of n (t / n - T / N)^2, over (B - 1) N. Each
/// difference is taken exactly, as N t - n T, so that none is lost to a large
/// mean.
static double standardError(std::span<const CellSum> sums,
                            std::span<const int64_t> items, int64_t count,
                            int64_t batchesInUse, const CellSum &zero) {
  LongInteger total = zero.finite, difference = zero.finite;
  for (const CellSum &sum : sums) {
    if (sum.nonFinite != 0)
      return notANumber;
    total.addProduct(sum.finite, 1);
  }
  // The sum of squares is `squares` times the square of 2^scale.
  double squares = 0;
  std::optional<int> scale;
  for (size_t batch = 0; batch < sums.size(); ++batch) {
    difference.assign(zero.finite);
    difference.addProduct(sums[batch].finite, count);
    difference.addProduct(total, -items[batch]);
    auto [fraction, exponent] = difference.magnitude();
    if (fraction == 0)
      continue;
    if (!scale || exponent > *scale) {
      squares = std::ldexp(squares, 2 * (scale.value_or(exponent) - exponent));
      scale = exponent;
    }
    fraction = std::ldexp(fraction, exponent - *scale);
    squares += fraction * fraction / static_cast<double>(items[batch]);
  }
  auto all = static_cast<double>(count);
  return std::ldexp(
      std::sqrt(squares / static_cast<double>(batchesInUse - 1) / all) / all,
      scale.value_or(0));
}

std::vector<double> detail::standardErrors(const TallyState &tally,
                                           Cells &cells) {
  int64_t batches = tally.batches(), count = tally.count();
  int64_t batchesInUse = batches - std::ranges::count(tally.items, 0);
  std::vector<double> errors(tally.bins, batchesInUse < 2 ? notANumber : 0);
  if (batchesInUse < 2)
    return errors;
  Cells::Reader reader(cells);
  std::vector<CellSum> sums(batches, reader.zero());
  for (int64_t bin = 0; bin < tally.bins; ++bin) {
    bin = reader.skipZeros(bin * batches) / batches;
    if (bin == tally.bins)
      break;
    for (int64_t batch = 0; batch < batches; ++batch) {
      reset(sums[batch], reader.zero());
      reader.read(bin * batches + batch, sums[batch]);
    }
    errors[bin] =
        standardError(sums, tally.items, count, batchesInUse, reader.zero());
  }
  return errors;
}
