#include "Reductions/Moments.h"

#include <cmath>
#include <limits>
#include <utility>

using namespace kybos;
using namespace kybos::detail;

using Limits = std::numeric_limits<double>;

template <typename TotalsOf>
static void addColumns(size_t columns, DType dtype, const std::byte *rows,
                       size_t count, TotalsOf totalsOf) {
  size_t size = sizeOf(dtype);
  size_t j = 0;
  for (; j + tileWidth <= columns; j += tileWidth)
    [&]<size_t... Lane>(std::index_sequence<Lane...>) {
      addTile(std::array{totalsOf(j + Lane)...}, dtype, rows + j * size, count,
              columns);
    }(std::make_index_sequence<tileWidth>());
  for (; j < columns; ++j)
    addValues(totalsOf(j), dtype, rows + j * size, count, columns);
}

void Moments::addRows(std::span<ExactSum> columns, const std::byte *rows,
                      int64_t /*first*/, size_t count) {
  if (!columns.empty())
    addColumns(columns.size(), columns[0].type, rows, count, [&](size_t j) {
      return Totals{columns[j].finite, nullptr, columns[j].nonFinite};
    });
}

void Moments::addRows(std::span<Estimate> columns, const std::byte *rows,
                      int64_t first, size_t count) {
  if (columns.empty())
    return;
  DType dtype = columns[0].total.type;
  if (!columns[0].parts.empty()) {
    for (size_t j = 0; j < columns.size(); ++j)
      columns[j].addItems(first, rows + j * sizeOf(dtype), count,
                          columns.size());
    return;
  }
  addColumns(columns.size(), dtype, rows, count, [&](size_t j) {
    Estimate &column = columns[j];
    return Totals{column.total.finite, &column.squares, column.total.nonFinite};
  });
  for (Estimate &column : columns)
    column.items += static_cast<int64_t>(count);
}

double Moments::divide(const ExactSum &sum, uint64_t divisor) {
  if (sum.nonFinite != 0)
    return sum.nonFinite == PlusInfinity    ? Limits::infinity()
           : sum.nonFinite == MinusInfinity ? -Limits::infinity()
                                            : Limits::quiet_NaN();
  return valueOf(sum).over({divisor});
}

Estimate Moments::controlled(const Estimate &y, const Estimate &c,
                             const Dyadic &products, double mean) {
  Dyadic n = y.items;
  Dyadic ySum = valueOf(y.total);
  Dyadic cSum = valueOf(c.total);
  Dyadic spread = n * squaresOf(c) - cSum * cSum;
  double slope =
      spread.isZero() ? 0 : (n * products - ySum * cSum).roughlyOver(spread);
  bool isSound = isFinite(y.total) && isFinite(c.total) && std::isfinite(slope);

  Dyadic b = Dyadic::fromDouble(isSound ? slope : 0);
  Dyadic shift = b * Dyadic::fromDouble(mean);
  Estimate z(DType::F64, y.parts.size());
  z.items = y.items;
  Dyadic squares = squaresOf(y) + b * b * squaresOf(c) + n * shift * shift +
                   Dyadic(2) * (shift * (ySum - b * cSum) - b * products);
  isSound &= squares.store(z.squares);
  auto adjust = [&](ExactSum &sum, const ExactSum &ys, const ExactSum &cs,
                    int64_t count) {
    Dyadic exact = valueOf(ys) - b * valueOf(cs) + shift * count;
    if (!isSound || !exact.store(sum.finite))
      sum.nonFinite = NotANumber;
  };
  if (z.parts.empty())
    adjust(z.total, y.total, c.total, z.items);
  for (size_t r = 0; r < z.parts.size(); ++r) {
    z.parts[r].count = y.parts[r].count;
    adjust(z.parts[r].sum, y.parts[r].sum, c.parts[r].sum, z.parts[r].count);
    z.total.merge(z.parts[r].sum);
  }
  return z;
}
