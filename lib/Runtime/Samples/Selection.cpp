// One pass is usually enough. It goes in stages of growing length, and keeps
// only the keys in a bracket round each quantile, which narrows after each
// stage. If a bracket misses or there is no room for its keys, further passes
// divide the cell that holds the rank until its keys can be kept. So chance
// decides only how many passes there are, and never the answer.

#include "Samples/Selection.h"

#include "Samples/Census.h"
#include "kybos/Process/FloatModes.h"

#include <cmath>
#include <set>

using namespace kybos;
using namespace kybos::detail;

namespace {

constexpr int64_t firstStage = 4096;
constexpr int64_t maxGrowth = 8;
/// A bracket's reach in standard deviations, and what it adds for a far tail.
constexpr double bracketDeviations = 5;
constexpr double bracketSlack = 12;
/// Even with the fewest cuts, 64 bits take only half as many.
constexpr int maxRefinements = 40;

/// NumPy's "inverted_cdf", which multiplies in f64.
int64_t rankOf(double chance, int64_t count) {
  DefaultFloatModes modes;
  double rank = std::ceil(static_cast<double>(count) * chance) - 1;
  return rank >= static_cast<double>(count - 1)
             ? count - 1
             : std::max<int64_t>(static_cast<int64_t>(rank), 0);
}

/// A census that can be asked by rank.
class Ranking {
public:
  explicit Ranking(Census &counted)
      : census(counted), ranks(counted.firstRanks()) {
    counted.sortKeys();
  }

  int64_t count() const { return ranks.back(); }
  size_t cellOf(int64_t rank) const {
    return std::ranges::upper_bound(ranks, rank) - ranks.begin() - 1;
  }
  std::optional<Key> keyAt(int64_t rank) const {
    size_t cell = cellOf(rank);
    if (!census.knows(cell))
      return std::nullopt;
    return census.keyAt(cell, rank - ranks[cell]);
  }

  /// The keys within `reach` of a known rank, as far as they are known too.
  KeyRange bracket(int64_t rank, int64_t reach) const {
    size_t low = cellOf(rank);
    size_t high = low;
    while (ranks[low] > rank - reach && low > 0 && census.knows(low - 1))
      --low;
    while (ranks[high + 1] <= rank + reach && high + 2 < ranks.size() &&
           census.knows(high + 1))
      ++high;
    return {ranks[low] > rank - reach
                ? census.rangeOf(low).least
                : census.keyAt(low, rank - reach - ranks[low]),
            ranks[high + 1] <= rank + reach
                ? census.rangeOf(high).greatest
                : census.keyAt(high, rank + reach - ranks[high])};
  }

private:
  const Census &census;
  std::vector<int64_t> ranks;
};

/// A bracket's ends get cells of their own, so that ties take no room.
Cuts cutsAround(std::vector<KeyRange> brackets) {
  std::ranges::sort(brackets);
  Cuts cuts;
  for (size_t i = 0; i < brackets.size();) {
    KeyRange joined = brackets[i];
    for (; i < brackets.size() && brackets[i].least <= joined.greatest; ++i)
      joined.include(brackets[i]);
    cuts.keep(joined);
    cuts.around({joined.least, joined.least});
    cuts.around({joined.greatest, joined.greatest});
  }
  return cuts;
}

class Selection {
public:
  Selection(const Sample &sample, Survey &survey,
            std::span<const double> chances, double work)
      : survey(survey), chances(chances), work(work), size(sample.size()),
        dtypes(sample.dtypes()),
        capacity(std::clamp<int64_t>(firstStage * std::ssize(dtypes) *
                                         std::ssize(chances),
                                     1 << 21, 1 << 23)),
        found(dtypes.size(), std::vector<std::optional<Key>>(chances.size())) {}

  std::vector<std::vector<Key>> run() {
    passInStages();
    for (int pass = 0; !readOff(); ++pass) {
      if (pass == maxRefinements)
        throw Error("the sample's values differ from one pass to the next, so "
                    "it has no quantile");
      refine();
    }
    std::vector<std::vector<Key>> keys(found.size());
    for (size_t j = 0; j < found.size(); ++j)
      for (std::optional<Key> key : found[j])
        keys[j].push_back(key.value());
    return keys;
  }

private:
  void passInStages() {
    Cuts everything;
    everything.keep({INT64_MIN, INT64_MAX});
    for (DType dtype : dtypes)
      columns.emplace_back(dtype, everything);
    int64_t length = std::clamp<int64_t>(
        capacity / 2 / std::max<int64_t>(std::ssize(dtypes), 1), 1, firstStage);
    int64_t ownRoom = 2 * capacity / (survey.ranks() + 1);
    for (int64_t done = 0;;) {
      length = std::min(length, size - done);
      auto room = std::make_shared<std::atomic<int64_t>>(ownRoom);
      std::vector<Census> stage;
      for (const Census &column : columns)
        stage.push_back(column.emptied(room));
      // The rest of the share is for passes that may follow.
      stage = survey.run(survey.stage(done, done + length, 0.95 * work),
                         std::move(stage));
      for (size_t j = 0; j < columns.size(); ++j)
        columns[j].merge(stage[j]);
      done += length;
      if (done == size)
        return;
      length = narrow() ? nextLength(done) : 0;
      if (length < done / maxGrowth || length == 0) {
        // Another pass is needed anyway, and this one only has to count.
        length = size;
        ownRoom = 0;
      }
    }
  }

  /// As many items as the room allows, if they fall as those so far did.
  int64_t nextLength(int64_t done) const {
    int64_t kept = 1;
    for (const Census &column : columns)
      kept += column.keptKeys();
    Int128 fitting = Int128{done} * capacity * 3 / 4 / kept;
    return static_cast<int64_t>(
        std::min({fitting, Int128{done} * (maxGrowth - 1), Int128{size}}));
  }

  /// False if a quantile has left its bracket.
  bool narrow() {
    for (Census &column : columns) {
      Ranking ranking(column);
      std::vector<KeyRange> brackets;
      for (double chance :
           chances.first(column.hasNaN() ? 0 : chances.size())) {
        int64_t rank = rankOf(chance, ranking.count());
        if (!ranking.keyAt(rank))
          return false;
        brackets.push_back(
            ranking.bracket(rank, reachOf(chance, ranking.count())));
      }
      column = column.recut(cutsAround(std::move(brackets)));
    }
    return true;
  }

  static int64_t reachOf(double chance, int64_t count) {
    DefaultFloatModes modes;
    double variance = static_cast<double>(count) * chance * (1 - chance);
    return static_cast<int64_t>(bracketDeviations * std::sqrt(variance) +
                                bracketSlack);
  }

  /// Notes the keys that are known, and the cells that hold the others. True
  /// if there are no others.
  bool readOff() {
    open.assign(columns.size(), {});
    for (size_t j = 0; j < columns.size(); ++j) {
      Ranking ranking(columns[j]);
      for (size_t i = 0; i < chances.size(); ++i) {
        int64_t rank = rankOf(chances[i], size);
        if (!found[j][i])
          found[j][i] = columns[j].hasNaN() ? INT64_MAX : ranking.keyAt(rank);
        if (!found[j][i])
          open[j].insert(ranking.cellOf(rank));
      }
    }
    return std::ranges::all_of(open, &std::set<size_t>::empty);
  }

  void refine() {
    int64_t cells = 0;
    for (const std::set<size_t> &own : open)
      cells += std::ssize(own);
    int64_t pieces = std::clamp<int64_t>((1 << 16) / cells, 16, 4096);
    for (size_t j = 0; j < columns.size(); ++j) {
      Cuts cuts;
      for (size_t cell : open[j]) {
        KeyRange range = columns[j].rangeOf(cell);
        KeyRange seen = columns[j].keysSeen();
        range = {std::max(range.least, seen.least),
                 std::min(range.greatest, seen.greatest)};
        if (columns[j].cells()[cell].count <= capacity / cells) {
          cuts.keep(range);
          continue;
        }
        cuts.around(range);
        Int128 width = Int128{range.greatest} - range.least + 1;
        for (int64_t piece = 1; piece < pieces; ++piece)
          cuts.starts.push_back(
              static_cast<Key>(range.least + width * piece / pieces));
      }
      columns[j] = Census(dtypes[j], std::move(cuts));
    }
    columns = survey.run(survey.whole((survey.progress() + work) / 2),
                         std::move(columns));
  }

  Survey &survey;
  std::span<const double> chances;
  double work;
  int64_t size;
  std::vector<DType> dtypes;
  /// The most keys that a pass keeps.
  int64_t capacity;
  std::vector<Census> columns;
  /// These two have an entry for each column.
  std::vector<std::vector<std::optional<Key>>> found;
  std::vector<std::set<size_t>> open;
};

} // namespace

std::vector<std::vector<Key>>
detail::selectKeys(const Sample &sample, Survey &survey,
                   std::span<const double> chances, double work) {
  return Selection(sample, survey, chances, work).run();
}
