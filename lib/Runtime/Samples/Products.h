// The exact sums of the products of pairs of a sample's columns.

#ifndef KYBOS_LIB_RUNTIME_SAMPLES_PRODUCTS_H
#define KYBOS_LIB_RUNTIME_SAMPLES_PRODUCTS_H

#include "Reductions/Dyadic.h"
#include "Samples/Survey.h"

#include <map>

namespace kybos::detail {

class Products final : public Answer {
public:
  using Pair = std::pair<size_t, size_t>;

  /// `results` is the number of those that have columns.
  Products(std::span<const DType> dtypes, uint32_t replicates, size_t results,
           std::vector<Pair> pairs);

  std::unique_ptr<Answer> clone() const override {
    return std::make_unique<Products>(*this);
  }
  void add(const Rows &rows) override;
  void merge(const Answer &other) override;
  void mergeStored(ByteReader &reader) override;
  void store(ByteWriter &writer) const override;
  void describe(ByteWriter &writer) const override;
  static std::unique_ptr<Answer> readEmpty(ByteReader &reader);

  /// One for each column.
  const std::vector<Estimate> &estimates() const { return columns; }
  /// It means nothing unless both columns are finite.
  Dyadic sumOf(size_t pair) const { return Dyadic(sums[pair]); }

private:
  /// Rows of one result that wait for those of the others. An offloader may
  /// deliver the results in any order, and cut each in its own way.
  struct Piece {
    size_t firstColumn;
    int64_t count;
    int64_t unused;
    /// By column, the doubles that its values are the exact sums of: all the
    /// first terms, then for a 64-bit integer all the second.
    std::vector<std::vector<double>> terms;
  };
  /// By first item.
  using Pieces = std::map<int64_t, Piece>;

  /// Multiplies the rows from `first` on that all results have, if they have
  /// it. Gives the next item worth trying.
  int64_t multiplyFrom(int64_t first);

  std::vector<DType> dtypes;
  uint32_t replicates;
  size_t results;
  std::vector<Pair> pairs;
  std::vector<Estimate> columns;
  std::vector<SquareDigits> sums;
  /// By result.
  std::map<size_t, Pieces> waiting;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_SAMPLES_PRODUCTS_H
