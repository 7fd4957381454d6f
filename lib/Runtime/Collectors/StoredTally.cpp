// A tally's stored form: docs/artifacts.md.

#include "Collectors/TallyState.h"
#include "Support/Bytes.h"

using namespace kybos;
using namespace kybos::detail;

static constexpr Format tallyFormat{"\x89KYTAL\r\n", 1, "tally"};

std::vector<std::byte> Tally::serialize() const {
  ByteWriter writer;
  state->access([&](Cells &cells) {
    writer.put<uint8_t>(state->shape.size());
    for (int64_t extent : state->shape)
      writer.put(extent);
    writer.put<uint32_t>(state->batches());
    for (int64_t items : state->items)
      writer.put(items);

    Cells::Reader reader(cells);
    CellSum sum = reader.zero();
    for (int64_t cell = reader.skipZeros(0); cell < state->cellCount();
         cell = reader.skipZeros(cell + 1)) {
      sum.nonFinite = 0;
      sum.finite.assign(reader.zero().finite);
      reader.read(cell, sum);
      auto [first, limbs] = sum.finite.trimmed();
      if (limbs.empty() && sum.nonFinite == 0)
        continue;
      if (!limbs.empty() && first + limbs.size() > Cells::finiteBands + 1)
        throw OverflowError("a bin of the tally has passed 2^1187");
      writer.put(cell);
      writer.put(sum.nonFinite);
      writer.put<uint8_t>(limbs.empty() ? 0 : first);
      writer.put<uint8_t>(limbs.size());
      for (uint64_t limb : limbs)
        writer.put(limb);
    }
    writer.put(state->cellCount());
  });
  return writer.seal(tallyFormat);
}

static CellSum readSum(ByteReader &reader) {
  auto nonFinite = reader.getEnum<uint8_t>(7);
  unsigned first = reader.get<uint8_t>(), count = reader.get<uint8_t>();
  reader.require(first + count <= Cells::finiteBands + 1, "a sum is too large");
  CellSum sum{nonFinite, {first, first + std::max(count, 1U)}};
  for (unsigned limb = first; limb < first + count; ++limb)
    sum.finite.add(limb, reader.get<uint64_t>());
  auto [lowest, limbs] = sum.finite.trimmed();
  reader.require(
      limbs.size() == count &&
          (count == 0 ? first == 0 && nonFinite != 0 : lowest == first),
      "a sum is not in its shortest form");
  return sum;
}

Tally Tally::parse(std::span<const std::byte> bytes) {
  ByteReader reader(tallyFormat, bytes);
  Shape shape(reader.get<uint8_t>());
  for (int64_t &extent : shape)
    extent = reader.get<int64_t>();
  auto batches = reader.get<uint32_t>();
  Tally tally(shape,
              {batches == 1 ? std::nullopt : std::optional<int64_t>(batches)});
  TallyState &state = *tally.state;
  int64_t room = INT64_MAX;
  for (int64_t &items : state.items) {
    items = reader.get<int64_t>();
    reader.require(items >= 0 && items <= room, "its count is out of range");
    room -= items;
  }

  Cells &cells = state.settle();
  for (int64_t last = -1;;) {
    auto cell = reader.get<int64_t>();
    reader.require(cell > last && cell <= state.cellCount(),
                   "its bins are out of order");
    if (cell == state.cellCount())
      break;
    reader.require(state.items[cell % batches] != 0,
                   "a batch has a sum but no items");
    cells.add(cell, readSum(reader));
    last = cell;
  }
  reader.finish();
  return tally;
}
