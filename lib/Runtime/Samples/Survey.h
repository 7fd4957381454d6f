// The passes over a sample that answer one question. Only this knows where the
// items run: an accumulator is made empty, filled anywhere, stored and merged.

#ifndef KYBOS_LIB_RUNTIME_SAMPLES_SURVEY_H
#define KYBOS_LIB_RUNTIME_SAMPLES_SURVEY_H

#include "Reductions/Accumulator.h"
#include "kybos/Runtime/Sample.h"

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

/// An accumulator of all the sample's columns, which the host keeps.
class Answer {
public:
  virtual ~Answer() = default;
  virtual std::unique_ptr<Answer> clone() const = 0;
  virtual void add(const Rows &rows) = 0;
  virtual void merge(const Answer &other) = 0;
  virtual void mergeStored(ByteReader &reader) = 0;
  virtual void store(ByteWriter &writer) const = 0;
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

  std::vector<Column> columns;
};

class Survey {
public:
  /// Ranks must agree on the `question`, which names all that it depends on.
  Survey(const Sample &sample, std::string question)
      : sample(sample), question(std::move(question)) {}

  /// The items at the positions [begin, end). Once they have run, the share
  /// `reaches` of the question's work is done.
  struct Pass {
    int64_t begin;
    int64_t end;
    double reaches;
  };
  Pass whole(double reaches = 1) const { return {0, sample.size(), reaches}; }
  /// One of the passes that together take the share `of` of the work.
  Pass stage(int64_t begin, int64_t end, double of = 1) const;
  double progress() const { return reached; }

  /// Every rank ends with the same answer, which must start empty.
  void run(Pass pass, Answer &answer);
  template <typename Column>
  std::vector<Column> run(Pass pass, std::vector<Column> empty) {
    EachColumn<Column> answer(std::move(empty));
    run(pass, answer);
    return std::move(answer.columns);
  }
  /// Devices keep these two themselves.
  std::vector<ExactSum> sum(Pass pass);
  std::vector<Estimate> mean(Pass pass);

  int ranks() const { return sample.world().size(); }
  /// How many of the sample's results have columns.
  size_t filledParts() const;
  /// The generator's, or 0.
  uint32_t replicates() const;

private:
  /// Runs `body` on the pass's items, and reports its progress as the survey's.
  void observe(Pass pass, const std::function<void(Items)> &body);
  Accumulators accumulatorsOf(const std::shared_ptr<Answer> &answer) const;
  std::string titleOf(Items items) const;

  const Sample &sample;
  std::string question;
  double reached = 0;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_SAMPLES_SURVEY_H
