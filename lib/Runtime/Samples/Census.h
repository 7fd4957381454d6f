// Cuts the keys of a column into cells, and counts those that fall in each. A
// histogram is one of these, and so is each pass in the search for a quantile.

#ifndef KYBOS_LIB_RUNTIME_SAMPLES_CENSUS_H
#define KYBOS_LIB_RUNTIME_SAMPLES_CENSUS_H

#include "Samples/Answer.h"
#include "Samples/Keys.h"

#include <atomic>

namespace kybos::detail {

/// How many more keys a pass may keep, over all its columns and threads.
using Room = std::shared_ptr<std::atomic<int64_t>>;

/// Where cells start and end.
struct Cuts {
  /// Makes a cell of the range, unless other cuts divide it.
  void around(KeyRange range);
  /// Likewise, and such cells keep their keys.
  void keep(KeyRange range);

  std::vector<Key> starts;
  /// Apart from each other.
  std::vector<KeyRange> kept;
};

class Census {
public:
  struct Cell {
    int64_t count = 0;
    bool keeps = false;
    /// Fewer than `count` if there was no room.
    std::vector<Key> keys;
  };

  /// Without `room`, there is no limit.
  Census(DType dtype, Cuts cuts, Room room = nullptr);
  /// The same cells, with nothing in them.
  Census emptied(Room newRoom) const;

  static constexpr AnswerKind kind = AnswerKind::Census;
  void describe(ByteWriter &writer) const;
  /// The first column makes the `room` of all, for this `share` of the items.
  static Census readEmpty(ByteReader &reader, Room &room, double share);

  void add(const std::byte *values, size_t stride, Items items);
  void merge(const Census &other);
  void mergeStored(ByteReader &reader);
  void store(ByteWriter &writer) const;

  bool hasNaN() const { return !numbersOf(dtype).covers(seen); }
  KeyRange keysSeen() const { return seen; }
  std::span<const Cell> cells() const { return contents; }
  size_t cellOf(Key key) const;
  KeyRange rangeOf(size_t cell) const;
  /// Whether every key in the cell can be named.
  bool knows(size_t cell) const;
  /// The count of the keys below each cell, and last that of all.
  std::vector<int64_t> firstRanks() const;
  int64_t keptKeys() const;

  void sortKeys();
  /// A cell's key of that rank in it. The cell is known, and sorted.
  Key keyAt(size_t cell, int64_t rank) const;
  /// The same keys in other cells. Only known cells may be divided or kept.
  Census recut(Cuts cuts) const;

private:
  using Keys = std::span<const Key>;
  void addByComparing(Keys keys, size_t firstCell, size_t lastCell);
  void addBySearching(Keys keys, size_t firstCell, size_t lastCell);
  bool takeRoom(int64_t count);

  DType dtype;
  /// The least key of each cell. The first is the least that there is.
  std::vector<Key> starts;
  std::vector<Cell> contents;
  KeyRange seen;
  Room room;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_SAMPLES_CENSUS_H
