// How compiled code adds to tallies, appends to banks and prints. Artifacts
// depend on all of it.
//
// All three write entries to a journal, which the runtime empties. They take
// these slots, in the list that KernelAbi.h describes:
//
//   a bank parameter:    JournalSlot
//   a tally parameter:   JournalSlot, TallySlot, then its extents
//   if the kernel prints, after the parameters:   JournalSlot
//
// An entry is a number of 64-bit words, of which a print's may leave some
// unset:
//
//   a bank's     item, the bits of each field
//   a print's    item, its place in Signature::prints, the bits of each value
//   a tally's    cell << bandBits | band, then the low and the high word of a
//                signed integer to add to that band of the cell

#ifndef KYBOS_RUNTIME_JOURNALABI_H
#define KYBOS_RUNTIME_JOURNALABI_H

#include "kybos/Runtime/Signature.h"

namespace kybos::abi {

enum JournalSlot : uint8_t { JournalMemory, JournalCapacity, JournalSlotCount };

/// The start of a journal's memory. Word w of entry e is the word at
/// w * capacity + e after it.
struct alignas(64) Journal {
  /// On a GPU it goes on counting when the journal is full, and may wrap.
  uint32_t count = 0;
  /// A GPU sets this when an entry does not fit.
  uint32_t hasOverflowed = 0;
  /// Native code has a journal for each thread, and may write to the next
  /// `widestVector` entries. It calls this when fewer are left.
  void (*drain)(Journal *) noexcept = nullptr;
};

/// Where the slots of each journal start, in order.
std::vector<size_t> journalSlots(const Signature &signature);

// Bin b of a tally, counted in row-major order, has a cell for each batch. Item
// i adds to cell b * batches + i % batches.
//
// A cell is a sum of bands. Band k is an integer, in units of
// 2^(lowestExponent + 64 k). A number is one integer in the band that its
// exponent picks, so only the bands in use take memory.

enum TallySlot : uint8_t {
  /// A GPU adds to this memory, for the bands that it holds: for each cell, for
  /// each band, `windowWords` 32-bit words of a signed integer, lowest first.
  WindowMemory = JournalSlotCount,
  FirstWindowBand,
  WindowBands,
  Batches,
  TallySlotCount
};

inline constexpr unsigned windowWords = 6;
inline constexpr unsigned bandBits = 6;
/// It puts all floats from 2^-40 to 2^24 in one band.
inline constexpr int lowestExponent = -1116;
inline constexpr unsigned everydayBand = 16;
inline constexpr unsigned integerBand = 17;
/// Here a power of two stands for the infinity of its sign, and any other
/// integer for NaN.
inline constexpr unsigned nonFiniteBand = 63;

} // namespace kybos::abi

#endif // KYBOS_RUNTIME_JOURNALABI_H
