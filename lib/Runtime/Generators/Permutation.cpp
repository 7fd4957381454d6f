#include "kybos/Runtime/Permutation.h"

#include "Support/Text.h"
#include "kybos/Runtime/Error.h"

#include <algorithm>
#include <bit>

using namespace kybos;
using namespace kybos::detail;

static int64_t checkSize(int64_t size) {
  if (size < 0)
    throw ValueError(concat("a permutation's size is negative: ", size));
  return size;
}

/// A number below `range` from the top bits of a keyed hash.
static uint64_t scramble(uint64_t half, uint32_t first, uint32_t second,
                         uint64_t range) {
  uint32_t hash = (static_cast<uint32_t>(half) ^ first) * philoxMultipliers[0];
  hash = (hash ^ hash >> 16 ^ second) * philoxMultipliers[1];
  return hash * range >> 32;
}

Permutation::Permutation(int64_t size, const GeneratorState &state)
    : count(checkSize(size)), keys(Stream{state.seed, state.stream}
                                       .derive(streamTag::permutation)
                                       .child(state.position)
                                       .child(size)) {
  state.checkHostDraws();
}

Permutation Permutation::draw(int64_t size, Generator &generator) {
  checkSize(size);
  generator.getState().checkHostDraws();
  return {size, generator.reserve(1)};
}

uint64_t Permutation::walk(uint64_t from, bool isInverse) const {
  uint64_t last = std::max<uint64_t>(count, feistel::smallestSize) - 1;
  uint32_t bits = std::bit_width(last), lowBits = (bits + 1) / 2;
  uint64_t columns = uint64_t{1} << lowBits, rows = (last >> lowBits) + 1;
  uint32_t rounds = std::max(feistel::fewestRounds, feistel::roundBits / bits);
  auto keyOf = [&](uint32_t round, unsigned word) {
    uint64_t pair = word < 2 ? keys.seed : keys.stream;
    return static_cast<uint32_t>(pair >> 32 * (word % 2)) +
           round * feistel::keySteps[word];
  };
  uint64_t row = from >> lowBits, column = from % columns;
  auto moveRow = [&](uint32_t round) {
    uint64_t step = scramble(column, keyOf(round, 0), keyOf(round, 1), rows);
    row += isInverse ? rows - step : step;
    row = std::min(row, row - rows);
  };
  auto moveColumn = [&](uint32_t round) {
    uint64_t step = scramble(row, keyOf(round, 2), keyOf(round, 3), columns);
    column = (isInverse ? column - step : column + step) % columns;
  };
  do {
    for (uint32_t round = 0; round < rounds; ++round) {
      if (isInverse) {
        moveColumn(rounds - 1 - round);
        moveRow(rounds - 1 - round);
      } else {
        moveRow(round);
        moveColumn(round);
      }
    }
  } while ((row << lowBits | column) >= static_cast<uint64_t>(count));
  return row << lowBits | column;
}

int64_t Permutation::operator[](int64_t index) const {
  if (index < -count || index >= count)
    throw IndexError(concat("index ", index,
                            " is out of range for a permutation of ", count));
  return static_cast<int64_t>(walk(index < 0 ? index + count : index, false));
}

int64_t Permutation::indexOf(int64_t value) const {
  if (value < 0 || value >= count)
    throw ValueError(concat(value, " is not in a permutation of ", count));
  return static_cast<int64_t>(walk(value, true));
}
