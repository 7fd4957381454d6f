#include "Samples/Census.h"

#include "Reductions/Vectors.h"

#include <bit>

using namespace kybos;
using namespace kybos::detail;

/// Up to here, comparing vectors with every cut beats a search for each key.
static constexpr size_t maxComparedCuts = 32;

void Cuts::around(KeyRange range) {
  starts.push_back(range.least);
  if (range.greatest != INT64_MAX)
    starts.push_back(range.greatest + 1);
}

void Cuts::keep(KeyRange range) {
  around(range);
  kept.push_back(range);
}

Census::Census(DType dtype, Cuts cuts, Room room)
    : dtype(dtype), starts(std::move(cuts.starts)), room(std::move(room)) {
  starts.push_back(INT64_MIN);
  std::ranges::sort(starts);
  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
  contents.resize(starts.size());
  for (KeyRange range : cuts.kept)
    for (size_t i = cellOf(range.least); i <= cellOf(range.greatest); ++i)
      contents[i].keeps = rangeOf(i).least != rangeOf(i).greatest;
}

Census Census::emptied(Room newRoom) const {
  Census empty(dtype, {starts, {}}, std::move(newRoom));
  for (size_t i = 0; i < contents.size(); ++i)
    empty.contents[i].keeps = contents[i].keeps;
  return empty;
}

void Census::describe(ByteWriter &writer) const {
  writer.put(dtype);
  writer.put<int64_t>(room ? room->load() : -1);
  writer.put<uint64_t>(starts.size());
  for (Key start : starts)
    writer.put(start);
  for (const Cell &cell : contents)
    writer.put(cell.keeps);
}

Census Census::readEmpty(ByteReader &reader, Room &room, double share) {
  DType dtype = reader.getEnum(DType::BF16);
  if (auto whole = reader.get<int64_t>(); whole >= 0 && !room) {
    // Chance gives some chunks more than their share of the keys.
    auto own = static_cast<int64_t>(2 * share * static_cast<double>(whole));
    room = std::make_shared<std::atomic<int64_t>>(
        std::min<int64_t>(whole, own + 2 * keysInBlock));
  }
  Cuts cuts;
  for (auto left = reader.get<uint64_t>(); left != 0; --left)
    cuts.starts.push_back(reader.get<Key>());
  Census empty(dtype, std::move(cuts), room);
  for (Cell &cell : empty.contents)
    cell.keeps = reader.getFlag();
  return empty;
}

size_t Census::cellOf(Key key) const {
  return std::ranges::upper_bound(starts, key) - starts.begin() - 1;
}

KeyRange Census::rangeOf(size_t cell) const {
  return {starts[cell],
          cell + 1 == starts.size() ? INT64_MAX : starts[cell + 1] - 1};
}

bool Census::takeRoom(int64_t count) {
  return !room || (*room >= count && room->fetch_sub(count) >= count);
}

void Census::addByComparing(Keys keys, size_t firstCell, size_t lastCell) {
  std::array<int64_t, maxComparedCuts + 1> upTo;
  withBestVectors([&](auto) KYBOS_INLINE_LAMBDA {
    for (size_t i = firstCell; i < lastCell; ++i) {
      Key end = starts[i + 1];
      int64_t count = 0;
      for (Key key : keys)
        count += key < end;
      upTo[i - firstCell] = count;
    }
  });
  upTo[lastCell - firstCell] = std::ssize(keys);

  int64_t below = 0;
  for (size_t i = firstCell; i <= lastCell; ++i) {
    int64_t count = upTo[i - firstCell] - below;
    below += count;
    Cell &cell = contents[i];
    cell.count += count;
    if (count == 0 || !cell.keeps || !takeRoom(count))
      continue;
    auto least = static_cast<uint64_t>(starts[i]);
    uint64_t width = rangeOf(i).greatest - least;
    for (const Key *key = keys.data(); count != 0; ++key)
      if (*key - least <= width) {
        cell.keys.push_back(*key);
        --count;
      }
  }
}

/// All keys take each step together, so that no step waits for the one before.
void Census::addBySearching(Keys keys, size_t firstCell, size_t lastCell) {
  std::array<size_t, keysInBlock> found;
  // The first step leaves a power of two of cells. The others can then shift a
  // comparison, where a choice would become a branch that is often missed.
  size_t cells = std::bit_floor(lastCell - firstCell);
  size_t upper = lastCell + 1 - cells;
  withBestVectors([&, cuts = starts.data()](auto) KYBOS_INLINE_LAMBDA {
    size_t *__restrict at = found.data();
    const Key *key = keys.data();
    size_t count = keys.size();
    for (size_t i = 0; i < count; ++i)
      at[i] = cuts[upper] <= key[i] ? upper : firstCell;
    for (int level = std::countr_zero(cells) - 1; level >= 0; --level) {
      const Key *middle = cuts + (size_t{1} << level);
      for (size_t i = 0; i < count; ++i)
        at[i] += size_t{middle[at[i]] <= key[i]} << level;
    }
  });
  int64_t wanted = 0;
  for (size_t i = 0; i < keys.size(); ++i) {
    ++contents[found[i]].count;
    wanted += contents[found[i]].keeps;
  }
  if (wanted != 0 && takeRoom(wanted))
    for (size_t i = 0; i < keys.size(); ++i)
      if (Cell &cell = contents[found[i]]; cell.keeps)
        cell.keys.push_back(keys[i]);
}

void Census::add(const std::byte *values, size_t stride, Items items) {
  forEachBlockOfKeys(dtype, values, stride, items.count,
                     [&](Keys keys, KeyRange range, size_t) {
                       seen.include(range);
                       size_t first = cellOf(range.least);
                       size_t last = cellOf(range.greatest);
                       if (last - first <= maxComparedCuts)
                         addByComparing(keys, first, last);
                       else
                         addBySearching(keys, first, last);
                     });
}

void Census::merge(const Census &other) {
  seen.include(other.seen);
  for (size_t i = 0; i < contents.size(); ++i) {
    const Cell &more = other.contents[i];
    contents[i].count += more.count;
    contents[i].keys.insert(contents[i].keys.end(), more.keys.begin(),
                            more.keys.end());
  }
}

void Census::mergeStored(ByteReader &reader) {
  seen.include({reader.get<Key>(), reader.get<Key>()});
  for (Cell &cell : contents) {
    cell.count += reader.get<int64_t>();
    for (auto left = cell.keeps ? reader.get<uint64_t>() : 0; left != 0; --left)
      cell.keys.push_back(reader.get<Key>());
  }
}

void Census::store(ByteWriter &writer) const {
  writer.put(seen.least);
  writer.put(seen.greatest);
  for (const Cell &cell : contents) {
    writer.put(cell.count);
    if (cell.keeps)
      writer.put<uint64_t>(cell.keys.size());
    for (Key key : cell.keys)
      writer.put(key);
  }
}

bool Census::knows(size_t cell) const {
  return std::ssize(contents[cell].keys) == contents[cell].count ||
         rangeOf(cell).least == rangeOf(cell).greatest;
}

std::vector<int64_t> Census::firstRanks() const {
  std::vector<int64_t> ranks{0};
  for (const Cell &cell : contents)
    ranks.push_back(ranks.back() + cell.count);
  return ranks;
}

int64_t Census::keptKeys() const {
  int64_t count = 0;
  for (const Cell &cell : contents)
    count += std::ssize(cell.keys);
  return count;
}

void Census::sortKeys() {
  for (size_t i = 0; i < contents.size(); ++i)
    if (knows(i))
      std::ranges::sort(contents[i].keys);
}

Key Census::keyAt(size_t cell, int64_t rank) const {
  return contents[cell].keeps ? contents[cell].keys[rank] : starts[cell];
}

Census Census::recut(Cuts cuts) const {
  Census other(dtype, std::move(cuts));
  other.seen = seen;
  auto place = [&](Key key, int64_t count) {
    Cell &cell = other.contents[other.cellOf(key)];
    cell.count += count;
    if (cell.keeps)
      cell.keys.insert(cell.keys.end(), count, key);
  };
  for (size_t i = 0; i < contents.size(); ++i)
    if (contents[i].keeps && knows(i))
      for (Key key : contents[i].keys)
        place(key, 1);
    else
      place(starts[i], contents[i].count);
  return other;
}
