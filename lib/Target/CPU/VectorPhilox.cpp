// Two multiplies give the products of the even and the odd lanes. One shuffle
// (x86's shufps) then collects their high halves and one their low halves, but
// with the middle two of every four lanes swapped. A round sends the product of
// word 0 to words 2 and 3, and that of word 2 to words 0 and 1. So if words 2
// and 3 are kept in the swapped order, no round has to put lanes back.

#include "VectorPhilox.h"

#include "kybos/Runtime/Philox.h"

namespace kybos::ir {

static unsigned swapped(unsigned lane) {
  return (lane & ~3U) | (lane & 1) << 1 | (lane & 2) >> 1;
}

Halves splitPair(Expr pair) {
  return {resizeUnsigned(pair, 32), resizeUnsigned(pair >> 32, 32)};
}

Halves splitCount(const Lanes &lanes, Expr base) {
  Halves first = splitPair(base);
  Expr numbers = resizeUnsigned(lanes.numbers(), 32);
  Expr low = lanes.splat(first.low) + numbers;
  Expr carries = resizeSigned(unsignedLess(low, numbers), 32);
  return {low, lanes.splat(first.high) - carries};
}

namespace {

class EvenLanePhilox {
public:
  explicit EvenLanePhilox(const Lanes &lanes) : lanes(lanes) {}

  Expr swap(Expr word) const {
    return word.isVector() ? shuffle(word, word, lanes.width, swapped) : word;
  }

  Halves multiply(Expr word, uint32_t multiplier) const {
    if (!word.isVector())
      return splitPair(resizeUnsigned(word, 64) * multiplier);
    Expr pairs = reinterpret(word, 64);
    Expr even = reinterpret((pairs & 0xffffffff) * multiplier, 32);
    Expr odd = reinterpret((pairs >> 32) * multiplier, 32);
    auto collect = [&](unsigned half) {
      return shuffle(even, odd, lanes.width, [&](unsigned lane) {
        unsigned source = swapped(lane);
        return (source & 1) * lanes.width + (source & ~1U) + half;
      });
    };
    return {collect(0), collect(1)};
  }

  Expr mix(Expr first, Expr second) const {
    if (first.isVector() || second.isVector())
      return lanes.splat(first) ^ lanes.splat(second);
    return first ^ second;
  }

  /// Scalars first, and otherwise the product last, as it arrives last.
  Expr mix(Expr product, Expr word, Expr key) const {
    if (!product.isVector() && word.isVector())
      return mix(mix(product, key), word);
    return mix(product, mix(word, key));
  }

private:
  const Lanes &lanes;
};

} // namespace

/// Work on scalars stays scalar.
static Exprs computeEvenLanePhilox(const Lanes &lanes, Halves seed,
                                   Halves stream, Halves block) {
  EvenLanePhilox philox(lanes);
  Halves key{seed.low, philox.swap(seed.high)};
  Exprs words{block.low, block.high, philox.swap(stream.low),
              philox.swap(stream.high)};
  for (uint32_t round = 0; round < philoxRounds; ++round) {
    Halves first = philox.multiply(words[0], philoxMultipliers[0]);
    Halves second = philox.multiply(words[2], philoxMultipliers[1]);
    words = {
        philox.mix(second.high, words[1], key.low + round * philoxKeySteps[0]),
        second.low,
        philox.mix(first.high, words[3], key.high + round * philoxKeySteps[1]),
        first.low};
  }
  return {words[0], words[1], philox.swap(words[2]), philox.swap(words[3])};
}

Exprs VectorPhilox::block(Halves seed, Halves stream, Halves index) const {
  bool varies = llvm::any_of(std::array{seed, stream, index}, [](Halves pair) {
    return pair.low.isVector() || pair.high.isVector();
  });
  if (varies && multipliesEvenLanes)
    return computeEvenLanePhilox(lanes, seed, stream, index);
  auto join = [&](Halves pair) {
    return varies ? joinWords(lanes.splat(pair.low), lanes.splat(pair.high))
                  : joinWords(pair.low, pair.high);
  };
  return computePhilox({join(seed), join(stream)}, join(index));
}

} // namespace kybos::ir
