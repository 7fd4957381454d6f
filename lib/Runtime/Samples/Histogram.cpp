#include "Samples/Census.h"
#include "Samples/Survey.h"
#include "Support/Text.h"
#include "kybos/Process/FloatModes.h"
#include "kybos/Runtime/Sha256.h"

#include <cmath>

using namespace kybos;
using namespace kybos::detail;

namespace {

bool isWhole(const Scalar &number) {
  return !isFloat(number.dtype()) && !isHalf(number.dtype());
}

Int128 toWhole(const Scalar &number) {
  if (number.dtype() == DType::U64 || number.dtype() == DType::Bool)
    return number.bits();
  return number.as<int64_t>();
}

double toDouble(const Scalar &number) {
  return isWhole(number) ? static_cast<double>(toWhole(number))
                         : number.as<double>();
}

/// As in NumPy, an integer that meets a float is rounded first.
std::partial_ordering compare(const Scalar &left, const Scalar &right) {
  if (isWhole(left) && isWhole(right))
    return toWhole(left) <=> toWhole(right);
  return toDouble(left) <=> toDouble(right);
}

/// The least key whose value has reached the edge, or with `isPast` has passed
/// it. It may be one more than the greatest key.
Int128 findCut(DType dtype, const Scalar &edge, bool isPast) {
  Int128 low = numbersOf(dtype).least;
  Int128 high = Int128{numbersOf(dtype).greatest} + 1;
  while (low < high) {
    Int128 middle = (low + high) >> 1;
    auto order = compare(valueOf(dtype, static_cast<Key>(middle)), edge);
    if (isPast ? order > 0 : order >= 0)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

std::vector<Int128> findCuts(DType dtype, std::span<const Scalar> edges) {
  if (edges.empty())
    throw ValueError("a histogram needs at least one edge");
  DefaultFloatModes modes;
  std::vector<Int128> cuts;
  for (size_t i = 0; i < edges.size(); ++i) {
    if (!(compare(edges[i == 0 ? 0 : i - 1], edges[i]) <= 0))
      throw ValueError(concat("a histogram's edges must not fall or be NaN, "
                              "but edge ",
                              i, " is ", edges[i].str()));
    cuts.push_back(findCut(dtype, edges[i], i + 1 == edges.size()));
  }
  return cuts;
}

} // namespace

std::vector<std::vector<int64_t>>
Sample::histogram(std::span<const std::vector<Scalar>> edges) const {
  std::vector<DType> types = dtypes();
  if (edges.size() != types.size())
    throw ValueError(concat("the sample has ", types.size(),
                            " columns, but there are edges for ",
                            edges.size()));
  std::vector<std::vector<Int128>> cuts;
  std::vector<Census> columns;
  Sha256 hash;
  for (size_t j = 0; j < types.size(); ++j) {
    cuts.push_back(findCuts(types[j], edges[j]));
    hash.update(std::as_bytes(std::span(cuts.back())));
    Cuts cells;
    for (Int128 cut : cuts.back())
      if (cut <= INT64_MAX)
        cells.starts.push_back(static_cast<Key>(cut));
    columns.emplace_back(types[j], std::move(cells));
  }
  Digest digest = hash.digest();
  Survey survey(*this, concat("the histogram with the edges ",
                              toHex(std::span(digest).first(4))));
  columns = survey.run(survey.whole(), std::move(columns));

  std::vector<std::vector<int64_t>> counts(columns.size());
  for (size_t j = 0; j < columns.size(); ++j) {
    std::vector<int64_t> ranks = columns[j].firstRanks();
    auto below = [&](Int128 cut) {
      return cut > INT64_MAX ? ranks.back()
                             : ranks[columns[j].cellOf(static_cast<Key>(cut))];
    };
    for (size_t i = 1; i < cuts[j].size(); ++i)
      counts[j].push_back(below(cuts[j][i]) - below(cuts[j][i - 1]));
  }
  return counts;
}
