// The network of kybos/Runtime/Permutation.h, on halves of 32 bits.

#include "kybos/Library/Samplers.h"
#include "kybos/Runtime/Feistel.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace kybos::ir {

static Expr narrow(Expr integer) { return resizeUnsigned(integer, 32); }
static Expr widen(Expr integer) { return resizeUnsigned(integer, 64); }

/// Of a positive i64, as an i32.
static Expr bitWidth(Expr number) {
  Expr width = intConstant(number.builder(), 32, 1);
  for (unsigned step = 32; step != 0; step /= 2) {
    Expr isWider = notEqual(number >> step, 0);
    number = select(isWider, number >> step, number);
    width = select(isWider, width + step, width);
  }
  return width;
}

Expr permute(Expr index, Expr size, StreamExpr key) {
  ImplicitLocOpBuilder &builder = index.builder();
  Expr last = signedMax(size, feistel::smallestSize) - 1;
  Expr bits = bitWidth(last), lowBits = (bits + 1) >> 1, spare = 32 - lowBits;
  Expr rows = narrow(last >> widen(lowBits)) + 1;
  Expr columnMask = bits.like(~0U) >> spare;
  Expr rounds = signedMax(
      Expr(builder, arith::DivUIOp::create(
                        builder, bits.like(feistel::roundBits), bits)),
      feistel::fewestRounds);
  Exprs keys{narrow(key.seed), narrow(key.seed >> 32), narrow(key.stream),
             narrow(key.stream >> 32)};

  auto hash = [&](Expr half, Expr round, size_t word) {
    auto keyOf = [&](size_t i) {
      return keys[i] + round * feistel::keySteps[i];
    };
    Expr mixed = (half ^ keyOf(word)) * philoxMultipliers[0];
    return (mixed >> 16 ^ (mixed ^ keyOf(word + 1))) * philoxMultipliers[1];
  };
  auto runRound = [&](ArrayRef<Expr> state) -> Exprs {
    Expr round = state[2];
    Expr row = state[0] + multiplyHigh(hash(state[1], round, 0), rows);
    row = unsignedMin(row, row - rows);
    return {row, (state[1] + (hash(row, round, 2) >> spare)) & columnMask,
            round + 1};
  };
  auto runNetwork = [&](Expr from) {
    Exprs halves = repeatWhile(
        {narrow(from >> widen(lowBits)), narrow(from) & columnMask,
         bits.like(0)},
        [&](ArrayRef<Expr> state) { return state[2] < rounds; }, runRound);
    return widen(halves[0]) << widen(lowBits) | widen(halves[1]);
  };
  // The first pass stands apart, as few vectors need the loop and its blends.
  return repeatWhile(
      runNetwork(index), [&](ArrayRef<Expr> at) { return at[0] >= size; },
      [&](ArrayRef<Expr> at) -> Exprs { return {runNetwork(at[0])}; })[0];
}

} // namespace kybos::ir
