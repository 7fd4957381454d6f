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
/// The substream's blocks below this are the sampler's own.
constexpr uint64_t firstBlock = uint64_t{1} << 56;

/// The density exp(-exponent(x)), for x from 0 on.
struct Curve {
  Expr (*exponent)(Expr x);
  double (*inverse)(double exponent);
  /// Every edge is a multiple of this, so it fits the high half of an f64.
  double grid;
  double tailStart;
  /// The density at `tailStart`.
  double baseHeight;
  /// Beyond `tailStart`, the base stands for an exponential curve that is
  /// nowhere below the tail.
  double baseWidth;

  double layerArea() const { return baseWidth * baseHeight; }
};

constexpr Curve normalCurve{
    .exponent = [](Expr x) { return 0.5 * (x * x); },
    .inverse = [](double exponent) { return std::sqrt(2 * exponent); },
    .grid = 0x1p-18,
    .tailStart = 1105466 * 0x1p-18,
    .baseHeight = 0x1.206f5de0dab66p-13,
    .baseWidth = 1167630 * 0x1p-18};

constexpr Curve exponentialCurve{
    .exponent = [](Expr x) { return x; },
    .inverse = [](double exponent) { return exponent; },
    .grid = 0x1p-17,
    .tailStart = 1313720 * 0x1p-17,
    .baseHeight = 0x1.743974031cf35p-15,
    .baseWidth = 1313720 * 0x1p-17 + 1};

struct Layers : Curve {
  /// No edge comes within 2^-13 steps of the grid, so any libm gives these.
  explicit Layers(const Curve &curve) : Curve(curve) {
    double width = baseWidth, inner = tailStart, floor = 0;
    for (size_t layer = 0; layer < layerCount; ++layer) {
      floors[layer] = floor;
      floor = layer == 0 ? baseHeight : floor + layerArea() / width;
      if (layer != 0)
        inner =
            floor < 1 ? std::floor(inverse(-std::log(floor)) / grid) * grid : 0;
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
                  openUniform(forHeight) * (layers.layerArea() / width);
    Exprs tail = branch(
        equal(own & (layerCount - 1), 0),
        [&]() -> Exprs {
          double spread = layers.baseWidth - layers.tailStart;
          Expr excess = math::negatedLog((layers.baseWidth - x) / spread, 0);
          return {layers.tailStart + excess * spread, excess};
        },
        [&]() -> Exprs { return {x, x.like(0)}; });
    Expr fails =
        math::negatedLog(height, 0) + tail[1] <= layers.exponent(tail[0]);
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

Expr drawUnder(const Curve &curve, Expr word,
               function_ref<StreamExpr()> substream) {
  const Layers layers(curve);
  Point point(layers, word);
  return unlessUnlucky(point.x, point.isInDoubt, [&] {
    return settle(layers, word, point, substream());
  });
}

} // namespace

Expr sfc::zigguratNormal(Expr word, function_ref<StreamExpr()> substream) {
  Expr magnitude = drawUnder(normalCurve, word, substream);
  return math::flipSign(magnitude, (word << 52) & math::Format(word).signBit);
}

Expr sfc::zigguratExponential(Expr word, function_ref<StreamExpr()> substream) {
  return drawUnder(exponentialCurve, word, substream);
}

} // namespace kybos::ir
