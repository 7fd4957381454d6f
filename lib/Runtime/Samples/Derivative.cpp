#include "Collectors/TallyState.h"
#include "Support/Text.h"
#include "kybos/Runtime/Exceptions.h"
#include "kybos/Runtime/Gradient.h"

#include <algorithm>
#include <limits>
#include <numeric>

using namespace kybos;
using namespace kybos::detail;

static std::vector<double> ofEach(const std::vector<Estimate> &estimates,
                                  double (Estimate::*statistic)() const) {
  std::vector<double> values(estimates.size());
  std::ranges::transform(estimates, values.begin(), std::mem_fn(statistic));
  return values;
}

/// A tally of the bins from `firstBin` on, as many as `shape` has.
static Tally copyBins(const Tally &whole, int64_t firstBin, Shape shape) {
  Tally part(std::move(shape), {whole.batches()});
  TallyState &source = Access::state(whole), &target = Access::state(part);
  source.access([&](Cells &cells) {
    target.items = source.items;
    Cells &copies = target.settle();
    int64_t first = firstBin * source.batches();
    Cells::Reader reader(cells, first);
    for (int64_t cell = reader.skipZeros(first);
         cell < first + target.cellCount(); cell = reader.skipZeros(cell + 1)) {
      CellSum sum = reader.zero();
      reader.read(cell, sum);
      copies.add(cell - first, sum);
    }
  });
  return part;
}

std::vector<double> Derivative::value() const {
  return tally ? tally->mean() : ofEach(estimates, &Estimate::value);
}

std::vector<double> Derivative::standardError() const {
  if (!tally)
    return ofEach(estimates, &Estimate::standardError);
  return tally->batches()
             ? tally->standardError()
             : std::vector(Access::state(*tally).bins,
                           std::numeric_limits<double>::quiet_NaN());
}

Derivative Derivative::columns(size_t first, size_t count) const {
  auto all = static_cast<size_t>(shape.at(0));
  if (first > all || count > all - first)
    throw IndexError(concat("the derivative has no column ",
                            std::max(first, all), "; it has ", all));
  if (count == all)
    return *this;
  Derivative part{name, shape, {}, {}};
  part.shape[0] = static_cast<int64_t>(count);
  size_t elements = std::accumulate(shape.begin() + 1, shape.end(), size_t{1},
                                    std::multiplies());
  if (tally)
    part.tally = copyBins(*tally, first * elements, part.shape);
  else
    part.estimates.assign(estimates.begin() + first * elements,
                          estimates.begin() + (first + count) * elements);
  return part;
}
