// G. Marsaglia and W. W. Tsang, "The Ziggurat Method for Generating Random
// Variables" (2000), with so many layers that a whole vector seldom leaves the
// common path. docs/sfc64.md gives it operation by operation.

#include "../Math/Functions.h"
#include "kybos/Library/RareBranches.h"
#include "kybos/Library/Sfc64.h"

#include <bit>
#include <cmath>

using namespace mlir;

namespace kybos::ir {

namespace {

constexpr size_t layerCount = 2048;
/// Every edge is a multiple of this, so it fits the high half of an f64.
constexpr double grid = 0x1p-18;
constexpr double tailStart = 1105466 * grid;
/// exp(-tailStart^2 / 2).
constexpr double baseHeight = 0x1.206f5de0dab66p-13;
/// Beyond `tailStart`, the base stands for an exponential curve above the tail.
constexpr double baseWidth = 1167630 * grid;
constexpr double layerArea = baseWidth * baseHeight;
/// The substream's blocks below this are the sampler's own.
constexpr uint64_t firstBlock = uint64_t{1} << 56;

struct Layers {
  /// No edge comes within 2^-13 steps of the grid, so any libm gives these.
  Layers() {
    double width = baseWidth, inner = tailStart, floor = 0;
    for (size_t layer = 0; layer < layerCount; ++layer) {
      floors[layer] = floor;
      floor = layer == 0 ? baseHeight : floor + layerArea / width;
      if (layer != 0)
        inner = floor < 1
                    ? std::floor(std::sqrt(-2 * std::log(floor)) / grid) * grid
                    : 0;
      edges[layer] =
          std::bit_cast<uint64_t>(width) | std::bit_cast<uint64_t>(inner) >> 32;
      width = inner + grid;
    }
  }

  /// A layer's width, and up to where all of its height is under the curve. One
  /// load gives both, as a gather is the slowest step.
  std::array<uint64_t, layerCount> edges{};
  std::array<double, layerCount> floors{};
};

template <typename T>
Expr lookUpLayer(const std::array<T, layerCount> &table, Type type, Expr word) {
  return lookup(DenseElementsAttr::get(
                    RankedTensorType::get({layerCount}, type), ArrayRef(table)),
                word & (layerCount - 1));
}

/// In (0, 1), from the top 52 bits.
Expr openUniform(Expr word) {
  return fromBits((word >> 12) | math::Format(word).oneBits) - (1 - 0x1p-53);
}

struct Point {
  Point(const Layers &layers, Expr word) {
    Expr edges = lookUpLayer(layers.edges, word.type(), word);
    width = fromBits(edges & 0xFFFFFFFF00000000);
    x = openUniform(word) * width;
    isInDoubt = x >= fromBits(edges << 32);
  }

  Expr width;
  Expr x;
  Expr isInDoubt;
};

/// Gives the point a height, and takes new points until one is under the curve.
Expr settle(const Layers &layers, Expr word, const Point &first,
            StreamExpr stream) {
  auto attempt = [&](ArrayRef<Expr> state) -> Exprs {
    Expr x = state[0], width = state[1], own = state[2], round = state[3];
    auto [forHeight, next] = stream.child(round);
    Expr height = lookUpLayer(layers.floors, x.type(), own) +
                  openUniform(forHeight) * (layerArea / width);
    Exprs tail = branch(
        equal(own & (layerCount - 1), 0),
        [&]() -> Exprs {
          constexpr double spread = baseWidth - tailStart;
          Expr excess = math::negatedLog((baseWidth - x) / spread, 0);
          return {tailStart + excess * spread, excess};
        },
        [&]() -> Exprs { return {x, x.like(0)}; });
    Expr fails =
        math::negatedLog(height, 0) + tail[1] <= 0.5 * (tail[0] * tail[0]);
    Point other(layers, next);
    return {select(fails, other.x, tail[0]), other.width, next, round + 1,
            fails & other.isInDoubt};
  };
  return repeatInPhases(
      word.builder(), {first.x, first.width, word, word.like(firstBlock)},
      [&](ArrayRef<Expr> state) {
        Exprs results = attempt(state);
        Expr goesOn = results.pop_back_val();
        return std::pair(goesOn, results);
      },
      [](ArrayRef<Expr> state) { return Exprs(state); })[0];
}

} // namespace

Expr sfc::zigguratNormal(Expr word, function_ref<StreamExpr()> substream) {
  const Layers layers;
  Point point(layers, word);
  Expr magnitude = unlessUnlucky(point.x, point.isInDoubt, [&] {
    return settle(layers, word, point, substream());
  });
  return math::flipSign(magnitude, (word << 52) & math::Format(word).signBit);
}

} // namespace kybos::ir
