#include "Samples/Question.h"

#include "Samples/Census.h"
#include "Samples/Products.h"
#include "kybos/Runtime/DeviceAbi.h"

using namespace kybos;
using namespace kybos::detail;

namespace {

constexpr Format questionFormat{"\x89KYASK\r\n", 1, "question"};

/// Passes one of the kernel's results on to an answer. The first result's also
/// merges and stores it.
class Feed final : public Accumulator {
public:
  Feed(std::shared_ptr<Answer> answer, bool isFirst, const Rows &shape,
       size_t skippedColumns)
      : answer(std::move(answer)), isFirst(isFirst), shape(shape),
        skippedBytes(skippedColumns * sizeOf(shape.dtype)) {}

  DeviceLayout layout() const override {
    return {shape.columns == 0 ? abi::sumEntry(shape.dtype) : ""};
  }
  void add(const std::byte *values, int64_t first, int64_t count) override {
    if (shape.columns == 0 || count == 0)
      return;
    Rows rows = shape;
    rows.values = values + skippedBytes;
    rows.items = Items::range(first, first + count);
    answer->add(rows);
  }
  void merge(const Accumulator &other) override {
    if (isFirst)
      answer->merge(*static_cast<const Feed &>(other).answer);
  }
  /// Its layout has no words.
  void mergeWords(std::span<const int64_t>, int64_t) override {}
  void mergeStored(ByteReader &reader) override {
    if (isFirst)
      answer->mergeStored(reader);
  }
  void store(ByteWriter &writer) const override {
    if (isFirst)
      answer->store(writer);
  }

private:
  std::shared_ptr<Answer> answer;
  bool isFirst;
  Rows shape;
  size_t skippedBytes;
};

Accumulators feedsOf(const Question &question,
                     std::span<const Result> results) {
  Accumulators feeds;
  size_t part = 0;
  size_t column = 0;
  for (const Result &result : results) {
    Question::Part own{};
    Rows shape{part, column, 0, result.dtype, nullptr, 0, 0};
    if (part < question.parts.size() &&
        question.parts[part].result == feeds.size())
      own = question.parts[part++];
    shape.columns = own.columns;
    shape.stride = result.length.value_or(1);
    column += own.columns;
    feeds.push_back(std::make_shared<Feed>(question.answer, feeds.empty(),
                                           shape, own.firstColumn));
  }
  return feeds;
}

std::unique_ptr<Answer> readEmptyAnswer(ByteReader &reader, double share) {
  Room room;
  switch (reader.getEnum(AnswerKind::Products)) {
  case AnswerKind::Extremes:
    return readEmptyExtremes(reader);
  case AnswerKind::Census:
    return EachColumn<Census>::readEmpty(reader, room, share);
  case AnswerKind::Tails:
    return readEmptyTails(reader);
  case AnswerKind::Products:
    break;
  }
  return Products::readEmpty(reader);
}

} // namespace

Gathering Question::gathering(std::span<const Result> results) const {
  return {[results, empty = Question{parts, answer->clone()}] {
            return feedsOf({empty.parts, empty.answer->clone()}, results);
          },
          feedsOf(*this, results)};
}

std::vector<std::byte> Question::serialize() const {
  ByteWriter writer;
  writer.put<uint64_t>(parts.size());
  for (const Part &part : parts)
    for (uint64_t field : {part.result, part.firstColumn, part.columns})
      writer.put(field);
  answer->describe(writer);
  return writer.seal(questionFormat);
}

Question Question::parse(std::span<const std::byte> bytes, double share) {
  ByteReader reader(questionFormat, bytes);
  Question question;
  for (auto left = reader.get<uint64_t>(); left != 0; --left)
    question.parts.push_back({reader.get<uint64_t>(), reader.get<uint64_t>(),
                              reader.get<uint64_t>()});
  question.answer = readEmptyAnswer(reader, share);
  reader.finish();
  return question;
}
