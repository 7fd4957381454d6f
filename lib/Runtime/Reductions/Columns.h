// The accumulators of sums and means, which keep an ExactSum or an Estimate for
// each column of a result.

#ifndef KYBOS_LIB_RUNTIME_REDUCTIONS_COLUMNS_H
#define KYBOS_LIB_RUNTIME_REDUCTIONS_COLUMNS_H

#include "Reductions/Accumulator.h"
#include "Reductions/Moments.h"
#include "kybos/Runtime/DeviceAbi.h"

namespace kybos::detail {

template <typename Column>
class Columns final : public Accumulator {
public:
  /// The columns of all the results in order, with nothing in them.
  static std::vector<Column> zeros(std::span<const Result> results,
                                   uint32_t replicates = 0) {
    std::vector<Column> all;
    for (const Result &result : results)
      if constexpr (hasSquares)
        all.insert(all.end(), result.length.value_or(1),
                   Column(result.dtype, replicates));
      else
        all.insert(all.end(), result.length.value_or(1), Column(result.dtype));
    return all;
  }

  /// Accumulators that add to such columns, which must outlive them.
  static Accumulators over(std::span<const Result> results,
                           std::span<Column> all) {
    Accumulators views;
    views.reserve(results.size());
    for (const Result &result : results) {
      size_t length = result.length.value_or(1);
      views.push_back(std::make_unique<Columns>(result, all.first(length)));
      all = all.subspan(length);
    }
    return views;
  }

  /// With columns of its own.
  explicit Columns(const Result &result, uint32_t replicates = 0)
      : result(result), owned(zeros({&result, 1}, replicates)), columns(owned) {
  }
  Columns(const Result &result, std::span<Column> columns)
      : result(result), columns(columns) {}

  DeviceLayout layout() const override {
    if (columns.empty())
      return {abi::sumEntry(result.dtype)};
    if constexpr (hasSquares)
      if (!columns.front().replicates().empty())
        return {};
    abi::Reduction reduction(result, hasSquares);
    return {reduction.entry(), reduction.totalsBytes() / sizeof(int64_t),
            abi::Reduction::maxRows,
            [reduction](uint64_t words, uint64_t values, int64_t rows) {
              auto all = reduction.arguments(words, values, rows);
              return DeviceLayout::Dispatch{
                  {all.begin(), all.end()},
                  static_cast<int64_t>(all[abi::WorkItemsArgument])};
            }};
  }

  void add(const std::byte *rows, int64_t first, int64_t count) override {
    Moments::addRows(columns, rows, first, count);
  }

  void merge(const Accumulator &other) override {
    for (size_t j = 0; j < columns.size(); ++j)
      columns[j].merge(static_cast<const Columns &>(other).columns[j]);
  }

  void mergeWords(std::span<const int64_t> words, int64_t rows) override {
    abi::Reduction reduction(result, hasSquares);
    if constexpr (hasSquares)
      reduction.merge(words, rows, columns);
    else
      reduction.merge(words, columns);
  }

  void mergeStored(ByteReader &reader) override {
    for (Column &column : columns)
      column.merge(Column::parse(reader.getBytes()));
  }

  void store(ByteWriter &writer) const override {
    for (const Column &column : columns)
      writer.putBytes(column.serialize());
  }

private:
  static constexpr bool hasSquares = std::is_same_v<Column, Estimate>;

  Result result;
  std::vector<Column> owned;
  std::span<Column> columns;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_REDUCTIONS_COLUMNS_H
