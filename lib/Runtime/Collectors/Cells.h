// The exact sums of a tally, in the bands that JournalAbi.h describes.

#ifndef KYBOS_LIB_RUNTIME_COLLECTORS_CELLS_H
#define KYBOS_LIB_RUNTIME_COLLECTORS_CELLS_H

#include "Collectors/LongInteger.h"
#include "Collectors/Stage.h"
#include "kybos/Runtime/JournalAbi.h"

namespace kybos::detail {

/// What one cell, or several together, add up to.
struct CellSum {
  /// Bits for +infinity, -infinity and NaN.
  uint8_t nonFinite = 0;
  LongInteger finite;
};

/// A band starts as a list of its addends, and becomes an array of all cells
/// once that would be little larger. So a few additions cost little time or
/// memory however many cells there are, and so do a few outlying values.
class Cells {
public:
  /// Floats reach band 32, and the rest is room for carries.
  static constexpr unsigned finiteBands = 35;
  /// The three bands after those count what `CellSum::nonFinite` shows.
  static constexpr unsigned bandCount = finiteBands + 3;
  static constexpr size_t bytesPerCell = sizeof(Int128);

  explicit Cells(int64_t count) : count(count) {}
  Cells(const Cells &) = delete;
  Cells &operator=(const Cells &) = delete;

  /// If it throws, nothing was added.
  void add(unsigned band, int64_t cell, Int128 addend);
  void add(Entries entries);
  /// Of entries for one such call.
  size_t bestCount() const;
  void add(int64_t cell, const CellSum &sum);
  void add(const Cells &other);
  /// Empties `other` into this. If it throws, the two still add up to the same.
  void absorb(Cells &other);

  size_t bytes() const;

  /// Reads cells in rising order, from `first` on. They must not change
  /// meanwhile.
  class Reader {
  public:
    explicit Reader(Cells &cells, int64_t first = 0);
    /// A sum of nothing, with room for any sum of these cells times an int64_t.
    const CellSum &zero() const { return nothing; }
    /// The first cell from `cell` on that may not be zero, or else the count.
    int64_t skipZeros(int64_t cell) const;
    /// Adds a cell to `sum`. Only cells that are zero may be passed over.
    void read(int64_t cell, CellSum &sum);

  private:
    struct Cursor {
      unsigned band;
      size_t next = 0;
    };
    const Cells &cells;
    std::vector<Cursor> cursors;
    CellSum nothing;
  };

private:
  struct Addend {
    int64_t cell;
    uint64_t low;
    int64_t high;

    Int128 value() const { return Int128{high} << 64 | low; }
  };
  struct Band {
    /// Null while the band is a list.
    std::unique_ptr<Memory> memory;
    std::vector<Addend> addends;
  };

  template <bool Prefetches, typename Locate>
  void addEach(Entries entries, Locate locate);
  void addToArray(unsigned band, int64_t cell, Int128 addend);
  void addRareEntry(const Entries &entries, size_t i);
  void makeArray(unsigned band);

  int64_t count;
  std::array<Band, bandCount> bands;
  /// The bands' memory, with a place for any band that an entry can name.
  std::array<Int128 *, 1 << abi::bandBits> arrays{};
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_COLLECTORS_CELLS_H
