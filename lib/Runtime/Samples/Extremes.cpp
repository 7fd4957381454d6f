// The least and greatest values, and the first that are not finite.

#include "Samples/Keys.h"
#include "Samples/Survey.h"

using namespace kybos;
using namespace kybos::detail;

namespace {

constexpr int64_t noItem = INT64_MAX;

class Extremes {
public:
  struct Holder {
    Key key = 0;
    int64_t item = noItem;
  };

  explicit Extremes(DType dtype)
      : dtype(dtype), numbers(numbersOf(dtype)),
        finite(finiteNumbersOf(dtype)) {}

  static constexpr AnswerKind kind = AnswerKind::Extremes;
  void describe(ByteWriter &writer) const { writer.put(dtype); }
  static Extremes readEmpty(ByteReader &reader) {
    return Extremes(reader.getEnum(DType::BF16));
  }

  void add(const std::byte *values, size_t stride, Items items) {
    forEachBlockOfKeys(
        dtype, values, stride, items.count,
        [&](std::span<const Key> keys, KeyRange range, size_t before) {
          int64_t first = items.first + static_cast<int64_t>(before);
          auto find = [&](auto matches) {
            auto found = std::ranges::find_if(keys, matches);
            return Holder{*found, first + (found - keys.begin())};
          };
          auto findEqual = [&](Key key) {
            return find([&](Key x) { return rankOf(x) == rankOf(key); });
          };
          if (first < nonfinite.item && !finite.covers(range))
            keepFirst(nonfinite, find([&](Key x) { return !finite.has(x); }));
          if (first < nan.item && !numbers.covers(range))
            keepFirst(nan, find([&](Key x) { return !numbers.has(x); }));
          if (beats({range.least, first}, least, false))
            keepBest(least, findEqual(range.least), false);
          if (beats({range.greatest, first}, greatest, true))
            keepBest(greatest, findEqual(range.greatest), true);
        });
  }

  void merge(const Extremes &other) {
    keepBest(least, other.least, false);
    keepBest(greatest, other.greatest, true);
    keepFirst(nan, other.nan);
    keepFirst(nonfinite, other.nonfinite);
  }

  void mergeStored(ByteReader &reader) {
    Extremes other(dtype);
    for (Holder *holder :
         {&other.least, &other.greatest, &other.nan, &other.nonfinite})
      *holder = {reader.get<Key>(), reader.get<int64_t>()};
    merge(other);
  }

  void store(ByteWriter &writer) const {
    for (const Holder &holder : {least, greatest, nan, nonfinite}) {
      writer.put(holder.key);
      writer.put(holder.item);
    }
  }

  std::pair<Extreme, Extreme> countedFrom(int64_t first) const {
    auto counted = [&](const Holder &best) {
      const Holder &holder = nan.item == noItem ? best : nan;
      return Extreme{valueOf(dtype, holder.key), holder.item - first};
    };
    return {counted(least), counted(greatest)};
  }
  int64_t firstNonfinite() const { return nonfinite.item; }

private:
  Key rankOf(Key key) const { return leastEqual(dtype, key); }

  bool beats(const Holder &rival, const Holder &holder, bool isHigher) const {
    if (rival.item == noItem || holder.item == noItem ||
        rankOf(rival.key) == rankOf(holder.key))
      return rival.item < holder.item;
    return (rival.key > holder.key) == isHigher;
  }
  void keepBest(Holder &holder, const Holder &rival, bool isHigher) const {
    if (beats(rival, holder, isHigher))
      holder = rival;
  }
  static void keepFirst(Holder &holder, const Holder &rival) {
    if (rival.item < holder.item)
      holder = rival;
  }

  DType dtype;
  KeyRange numbers;
  KeyRange finite;
  Holder least;
  Holder greatest;
  Holder nan;
  Holder nonfinite;
};

std::vector<Extremes> emptyExtremes(const Sample &sample) {
  std::vector<DType> dtypes = sample.dtypes();
  return {dtypes.begin(), dtypes.end()};
}

} // namespace

std::unique_ptr<Answer> detail::readEmptyExtremes(ByteReader &reader) {
  return EachColumn<Extremes>::readEmpty(reader);
}

std::vector<std::pair<Extreme, Extreme>> Sample::extremes() const {
  if (size() == 0)
    throw ValueError("a sample of no items has no least or greatest value");
  Survey survey(*this, "the extremes");
  std::vector<std::pair<Extreme, Extreme>> all;
  for (const Extremes &column :
       survey.run(survey.whole(), emptyExtremes(*this)))
    all.push_back(column.countedFrom(range.first));
  return all;
}

std::optional<int64_t> Sample::findNonfinite() const {
  Survey survey(*this, "the first value that is not finite");
  // Stages that double end the search soon after the item.
  for (int64_t begin = 0, end = 0; begin < size(); begin = end) {
    end += std::min(std::max<int64_t>(begin, 1 << 16), size() - begin);
    int64_t first = noItem;
    for (const Extremes &column :
         survey.run(survey.stage(begin, end), emptyExtremes(*this)))
      first = std::min(first, column.firstNonfinite());
    if (first != noItem)
      return first - range.first;
  }
  return std::nullopt;
}
