#include "SharedDigits.h"

#include "kybos/Target/LLVM/Memory.h"

using namespace mlir;

namespace kybos::ir {

static constexpr unsigned perBlock = variatesPerBlock(Family::Digit);

/// Digits are made this many vectors before they are read, so that no item
/// waits for Philox's long chain or for a store.
static constexpr unsigned vectorsAhead = 4;

SharedDigits::SharedDigits(const Lanes &lanes, const VectorPhilox &philox)
    : lanes(lanes), philox(philox), batch(uint64_t{perBlock} * lanes.width) {
  ImplicitLocOpBuilder &builder = lanes.builder;
  ring = allocateOnStack(builder, builder.getIntegerType(digitWidth),
                         3 * batch + lanes.width);
  for (Value *variable : {&seed, &start, &end}) {
    *variable = allocateOnStack(builder, builder.getI64Type(), 1);
    storeTo(intConstant(builder, 64, 0), *variable);
  }
}

Expr SharedDigits::read(StreamExpr first) const {
  ImplicitLocOpBuilder &builder = lanes.builder;
  Type digit = builder.getIntegerType(digitWidth);
  auto load = [&](Value variable) {
    return loadFrom(builder, builder.getI64Type(), variable);
  };
  auto place = [&](Expr number, uint64_t offset = 0) {
    return elementAddress(ring, digit, (number & (2 * batch - 1)) + offset);
  };
  auto addBatch = [&](ArrayRef<Expr> next) -> Exprs {
    Halves halves = splitPair(next[0]);
    Expr low = lanes.splat(halves.low) +
               resizeUnsigned(lanes.numbers(), 32) * perBlock;
    Exprs words = philox.block(splitPair(first.seed), {low, halves.high},
                               splitPair(first.seed.like(sharedBlock)));
    Expr digits = reinterpret(interleave(words), digitWidth);
    storeTo(digits, place(next[0]));
    storeTo(shuffle(digits, digits, lanes.width, [](unsigned i) { return i; }),
            place(next[0], 2 * batch));
    return {next[0] + batch};
  };
  auto isShort = [&](ArrayRef<Expr> next) {
    return next[0] - first.stream < vectorsAhead * lanes.width;
  };

  Expr follows =
      equal(first.seed, load(seed)) &
      unsignedLess(first.stream - load(start), first.seed.like(batch));
  Expr next = select(follows, load(end), first.stream & -batch);
  storeTo(repeatWhile(next, isShort, addBatch)[0], end);
  storeTo(first.seed, seed);
  storeTo(first.stream, start);
  return resizeUnsigned(
      loadFrom(builder, lanes.vectorOf(digit), place(first.stream)), 32);
}

} // namespace kybos::ir
