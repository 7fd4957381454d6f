// The accumulators that a sample's questions fill.

#ifndef KYBOS_LIB_RUNTIME_SAMPLES_ANSWER_H
#define KYBOS_LIB_RUNTIME_SAMPLES_ANSWER_H

#include "Reductions/Accumulator.h"
#include "kybos/Runtime/Kernel.h"

namespace kybos::detail {

/// Some columns of the rows of one of the kernel's results.
struct Rows {
  /// Which of the sample's results they are, and their first column in it.
  size_t part;
  size_t firstColumn;
  size_t columns;
  DType dtype;
  /// The first value of the first row.
  const std::byte *values;
  /// In elements.
  size_t stride;
  /// The rows are those of these items.
  Items items;

  const std::byte *column(size_t j) const { return values + j * sizeOf(dtype); }
};

enum class AnswerKind : uint8_t { Extremes, Census, Tails, Products };

/// An accumulator of all the sample's columns, which the host keeps.
class Answer {
public:
  virtual ~Answer() = default;
  virtual std::unique_ptr<Answer> clone() const = 0;
  virtual void add(const Rows &rows) = 0;
  virtual void merge(const Answer &other) = 0;
  virtual void mergeStored(ByteReader &reader) = 0;
  virtual void store(ByteWriter &writer) const = 0;
  /// Writes its kind, and then what the reader of that kind needs to make an
  /// empty one like it in another process.
  virtual void describe(ByteWriter &writer) const = 0;
};

/// An answer in which no column needs another.
template <typename Column>
class EachColumn final : public Answer {
public:
  explicit EachColumn(std::vector<Column> empty) : columns(std::move(empty)) {}

  std::unique_ptr<Answer> clone() const override {
    return std::make_unique<EachColumn>(columns);
  }
  void add(const Rows &rows) override {
    for (size_t j = 0; j < rows.columns; ++j)
      columns[rows.firstColumn + j].add(rows.column(j), rows.stride,
                                        rows.items);
  }
  void merge(const Answer &other) override {
    for (size_t j = 0; j < columns.size(); ++j)
      columns[j].merge(static_cast<const EachColumn &>(other).columns[j]);
  }
  void mergeStored(ByteReader &reader) override {
    for (Column &column : columns)
      column.mergeStored(reader);
  }
  void store(ByteWriter &writer) const override {
    for (const Column &column : columns)
      column.store(writer);
  }
  void describe(ByteWriter &writer) const override {
    writer.put(Column::kind);
    writer.put<uint64_t>(columns.size());
    for (const Column &column : columns)
      column.describe(writer);
  }
  template <typename... More>
  static std::unique_ptr<Answer> readEmpty(ByteReader &reader, More &...more) {
    std::vector<Column> empty;
    for (auto left = reader.get<uint64_t>(); left != 0; --left)
      empty.push_back(Column::readEmpty(reader, more...));
    return std::make_unique<EachColumn>(std::move(empty));
  }

  std::vector<Column> columns;
};

/// The readers of the kinds that have no header of their own.
std::unique_ptr<Answer> readEmptyExtremes(ByteReader &reader);
std::unique_ptr<Answer> readEmptyTails(ByteReader &reader);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_SAMPLES_ANSWER_H
