// Quantiles, and the means of the tails that they start.

#include "Contract/Dispatch.h"
#include "Reductions/Moments.h"
#include "Samples/Selection.h"
#include "Support/Text.h"

#include <cstring>
#include <limits>

using namespace kybos;
using namespace kybos::detail;

namespace {

/// The sum and the count of a column's values from each of some keys up.
class Tails {
public:
  Tails(DType dtype, std::span<const Key> starts) : dtype(dtype) {
    for (Key start : starts)
      tails.push_back({leastEqual(dtype, start), ExactSum(dtype)});
  }

  static constexpr AnswerKind kind = AnswerKind::Tails;
  void describe(ByteWriter &writer) const {
    writer.put(dtype);
    writer.put<uint64_t>(tails.size());
    for (const Tail &tail : tails)
      writer.put(tail.start);
  }
  static Tails readEmpty(ByteReader &reader) {
    DType dtype = reader.getEnum(DType::BF16);
    std::vector<Key> starts;
    for (auto left = reader.get<uint64_t>(); left != 0; --left)
      starts.push_back(reader.get<Key>());
    return {dtype, starts};
  }

  void add(const std::byte *values, size_t stride, Items items) {
    size_t size = sizeOf(dtype);
    forEachBlockOfKeys(
        dtype, values, stride, items.count,
        [&](std::span<const Key> keys, KeyRange range, size_t before) {
          for (Tail &tail : tails)
            if (range.greatest >= tail.start)
              addBlock(tail, keys, values + before * stride * size, stride);
        });
  }

  void merge(const Tails &other) {
    for (size_t i = 0; i < tails.size(); ++i) {
      tails[i].sum.merge(other.tails[i].sum);
      tails[i].count += other.tails[i].count;
    }
  }

  void mergeStored(ByteReader &reader) {
    for (Tail &tail : tails) {
      tail.sum.merge(ExactSum::parse(reader.getBytes()));
      tail.count += reader.get<int64_t>();
    }
  }

  void store(ByteWriter &writer) const {
    for (const Tail &tail : tails) {
      writer.putBytes(tail.sum.serialize());
      writer.put(tail.count);
    }
  }

  std::vector<double> means() const {
    std::vector<double> all;
    for (const Tail &tail : tails)
      all.push_back(tail.count == 0 || !numbersOf(dtype).has(tail.start)
                        ? std::numeric_limits<double>::quiet_NaN()
                        : Moments::divide(tail.sum, tail.count));
    return all;
  }

private:
  struct Tail {
    Key start;
    ExactSum sum;
    int64_t count = 0;
  };

  void addBlock(Tail &tail, std::span<const Key> keys, const std::byte *values,
                size_t stride) const {
    dispatch(dtype, [&]<typename T>(T) {
      std::array<T, keysInBlock> chosen;
      size_t count = 0;
      for (size_t i = 0; i < keys.size(); ++i) {
        std::memcpy(&chosen[count], values + i * stride * sizeof(T), sizeof(T));
        count += keys[i] >= tail.start;
      }
      tail.sum.add(chosen.data(), count);
      tail.count += static_cast<int64_t>(count);
    });
  }

  DType dtype;
  std::vector<Tail> tails;
};

/// Checks the question, and names it.
std::string describe(std::string_view noun, const Sample &sample,
                     std::span<const double> chances) {
  std::vector<std::string> texts;
  for (double chance : chances) {
    texts.push_back(Scalar(chance).str());
    if (!(chance >= 0 && chance <= 1))
      throw ValueError(
          concat("a quantile must be from 0 to 1, not ", texts.back()));
  }
  if (sample.size() == 0)
    throw ValueError("a sample of no items has no quantiles");
  return concat(noun, " at ", join(texts));
}

} // namespace

std::unique_ptr<Answer> detail::readEmptyTails(ByteReader &reader) {
  return EachColumn<Tails>::readEmpty(reader);
}

std::vector<std::vector<Scalar>>
Sample::quantiles(std::span<const double> chances) const {
  Survey survey(*this, describe("the quantiles", *this, chances));
  std::vector<std::vector<Key>> keys = selectKeys(*this, survey, chances, 1);
  std::vector<DType> types = dtypes();
  std::vector<std::vector<Scalar>> values(keys.size());
  for (size_t j = 0; j < keys.size(); ++j)
    for (Key key : keys[j])
      values[j].push_back(valueOf(types[j], key));
  return values;
}

std::vector<std::vector<double>>
Sample::tailMeans(std::span<const double> chances) const {
  Survey survey(*this, describe("the tail means", *this, chances));
  std::vector<std::vector<Key>> keys = selectKeys(*this, survey, chances, 0.5);
  std::vector<Tails> columns;
  for (DType dtype : dtypes())
    columns.emplace_back(dtype, keys[columns.size()]);
  std::vector<std::vector<double>> means;
  for (const Tails &column : survey.run(survey.whole(), std::move(columns)))
    means.push_back(column.means());
  return means;
}
