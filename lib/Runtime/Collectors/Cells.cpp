#include "Collectors/Cells.h"

#include "Arrays/ArrayMemory.h"
#include "kybos/Runtime/Exceptions.h"
#include "kybos/Runtime/JournalAbi.h"
#include "kybos/System/Linux.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::detail;

static constexpr uint64_t bandMask = (1 << abi::bandBits) - 1;
/// A list becomes an array when it has an addend for this many cells.
static constexpr int64_t cellsPerAddend = 16;
/// More cells than these do not stay in the second-level cache.
static constexpr int64_t cachedCells = 1 << 15;

void Cells::addToArray(unsigned band, int64_t cell, Int128 addend) {
  Int128 sum = 0;
  if (__builtin_add_overflow(arrays[band][cell], addend, &sum)) {
    if (band + 1 >= finiteBands)
      throw OverflowError("a bin of the tally has passed 2^1187");
    // What wrapped is 2^128 of this band's units.
    add(band + 1, cell, Int128{addend < 0 ? -1 : 1} << 64);
  }
  arrays[band][cell] = sum;
}

void Cells::makeArray(unsigned band) {
  Band &own = bands[band];
  own.memory = ProcessMemory::allocate(count * bytesPerCell, true);
  preferHugePages(own.memory->hostData(), count * bytesPerCell);
  arrays[band] = reinterpret_cast<Int128 *>(own.memory->hostData());
  for (; !own.addends.empty(); own.addends.pop_back())
    addToArray(band, own.addends.back().cell, own.addends.back().value());
  own.addends.shrink_to_fit();
}

void Cells::add(unsigned band, int64_t cell, Int128 addend) {
  if (addend == 0)
    return;
  Band &own = bands[band];
  if (!arrays[band] && std::ssize(own.addends) >= count / cellsPerAddend)
    makeArray(band);
  if (arrays[band])
    return addToArray(band, cell, addend);
  own.addends.push_back({cell, static_cast<uint64_t>(addend),
                         static_cast<int64_t>(addend >> 64)});
}

[[gnu::noinline]] void Cells::addRareEntry(const Entries &entries, size_t i) {
  uint64_t key = entries.column(0)[i];
  Int128 addend = Int128{static_cast<int64_t>(entries.column(2)[i])} << 64 |
                  entries.column(1)[i];
  auto cell = static_cast<int64_t>(key >> abi::bandBits);
  if (unsigned band = key & bandMask; band != abi::nonFiniteBand)
    return add(band, cell, addend);
  Int128 magnitude = addend < 0 ? -addend : addend;
  bool isNan = (magnitude & (magnitude - 1)) != 0;
  add(finiteBands + (isNan ? 2 : addend < 0), cell, 1);
}

/// `locate` gives the sum that a key names, or null if that is not in an array.
template <bool Prefetches, typename Locate>
void Cells::addEach(Entries entries, Locate locate) {
  constexpr size_t ahead = 48;
  size_t size = entries.count;
  const uint64_t *keys = entries.column(0), *lows = entries.column(1),
                 *highs = entries.column(2);
  for (size_t i = 0; Prefetches && i < std::min(ahead, size); ++i)
    __builtin_prefetch(locate(keys[i]), 1);
#pragma GCC unroll 4
  for (size_t i = 0; i < size; ++i) {
    if (Prefetches && i + ahead < size)
      __builtin_prefetch(locate(keys[i + ahead]), 1);
    Int128 addend = Int128{static_cast<int64_t>(highs[i])} << 64 | lows[i];
    Int128 *place = locate(keys[i]);
    Int128 sum = 0;
    if (place && !__builtin_add_overflow(*place, addend, &sum)) [[likely]]
      *place = sum;
    else
      addRareEntry(entries, i);
  }
}

/// Few entries are added while the kernel's own prefetches arrive. Cells that
/// are far from the cache need a long run of prefetches themselves.
size_t Cells::bestCount() const { return count > cachedCells ? 1024 : 128; }

void Cells::add(Entries entries) {
  auto addAll = [&](auto locate) {
    if (count > cachedCells)
      addEach<true>(entries, locate);
    else
      addEach<false>(entries, locate);
  };
  if (entries.count == 0)
    return;
  // Mostly they share a band, which then needs no look-up.
  const uint64_t *keys = entries.column(0);
  uint64_t differences = 0;
  for (size_t i = 0; i < entries.count; ++i)
    differences |= keys[i] ^ keys[0];
  if (Int128 *sums = arrays[keys[0] & bandMask];
      sums && (differences & bandMask) == 0)
    return addAll([sums](uint64_t key) { return &sums[key >> abi::bandBits]; });
  addAll([this](uint64_t key) {
    Int128 *sums = arrays[key & bandMask];
    return sums ? &sums[key >> abi::bandBits] : nullptr;
  });
}

void Cells::add(int64_t cell, const CellSum &sum) {
  for (unsigned kind = 0; kind < bandCount - finiteBands; ++kind)
    add(finiteBands + kind, cell, sum.nonFinite >> kind & 1);
  auto [band, limbs] = sum.finite.trimmed();
  for (; limbs.size() > 2; limbs = limbs.subspan(1))
    add(band++, cell, limbs.front());
  if (limbs.empty())
    return;
  Int128 top = static_cast<int64_t>(limbs.back());
  if (limbs.size() == 2)
    add(band, cell, top << 64 | limbs.front());
  else if (band == finiteBands)
    add(band - 1, cell, top << 64);
  else
    add(band, cell, top);
}

void Cells::add(const Cells &other) {
  for (unsigned band = 0; band < bandCount; ++band) {
    const Band &source = other.bands[band];
    if (other.arrays[band] && !arrays[band])
      makeArray(band);
    for (int64_t cell = 0; other.arrays[band] && cell < count; ++cell)
      add(band, cell, other.arrays[band][cell]);
    for (const Addend &addend : source.addends)
      add(band, addend.cell, addend.value());
  }
}

void Cells::absorb(Cells &other) {
  for (unsigned band = 0; band < bandCount; ++band) {
    Band &source = other.bands[band];
    if (other.arrays[band] && !arrays[band]) {
      std::swap(source, bands[band]);
      std::swap(other.arrays[band], arrays[band]);
    }
    for (int64_t cell = 0; other.arrays[band] && cell < count; ++cell)
      if (Int128 &sum = other.arrays[band][cell]; sum != 0) {
        addToArray(band, cell, sum);
        sum = 0;
      }
    for (; !source.addends.empty(); source.addends.pop_back())
      add(band, source.addends.back().cell, source.addends.back().value());
    source = Band();
    other.arrays[band] = nullptr;
  }
}

size_t Cells::bytes() const {
  size_t total = 0;
  for (const Band &band : bands)
    total += (band.memory ? count * bytesPerCell : 0) +
             band.addends.capacity() * sizeof(Addend);
  return total;
}

Cells::Reader::Reader(Cells &cells, int64_t first) : cells(cells) {
  std::optional<unsigned> lowest;
  unsigned highest = 0;
  for (unsigned band = 0; band < bandCount; ++band) {
    Band &own = cells.bands[band];
    if (!cells.arrays[band] && own.addends.empty())
      continue;
    std::ranges::sort(own.addends, {}, &Addend::cell);
    auto next = std::ranges::lower_bound(own.addends, first, {}, &Addend::cell);
    cursors.push_back({band, static_cast<size_t>(next - own.addends.begin())});
    if (band < finiteBands) {
      lowest = lowest.value_or(band);
      highest = band;
    }
  }
  // The highest band has two limbs. Sums take one more, and so does a factor.
  nothing.finite = LongInteger(lowest.value_or(0), highest + 4);
}

int64_t Cells::Reader::skipZeros(int64_t cell) const {
  int64_t first = cells.count;
  for (auto [band, next] : cursors) {
    const Band &own = cells.bands[band];
    if (cells.arrays[band])
      return cell;
    if (next < own.addends.size())
      first = std::min(first, own.addends[next].cell);
  }
  return first;
}

void Cells::Reader::read(int64_t cell, CellSum &sum) {
  for (auto &[band, next] : cursors) {
    auto include = [&](Int128 addend) {
      if (band < finiteBands)
        sum.finite.add(band, addend);
      else
        sum.nonFinite |= (addend != 0) << (band - finiteBands);
    };
    const Band &own = cells.bands[band];
    if (cells.arrays[band])
      include(cells.arrays[band][cell]);
    for (; next < own.addends.size() && own.addends[next].cell == cell; ++next)
      include(own.addends[next].value());
  }
}
