#include "kybos/Library/Streams.h"

#include "kybos/Dialect/Dialect.h"
#include "kybos/Library/Variates.h"
#include "kybos/Runtime/Philox.h"

using namespace mlir;

namespace kybos::ir {

Expr joinWords(Expr low, Expr high) {
  return resizeUnsigned(low, 64) | (resizeUnsigned(high, 64) << 32);
}

Exprs StreamExpr::block(Expr index) const {
  ImplicitLocOpBuilder &builder = index.builder();
  return wrap(builder,
              PhiloxOp::create(builder, seed, stream, index).getResults());
}

StreamExpr StreamExpr::child(Expr index) const {
  Exprs words = block(index);
  return {joinWords(words[0], words[1]), joinWords(words[2], words[3])};
}

StreamExpr StreamExpr::derive(uint32_t tag) const {
  return child(seed.like(derivationBlock | tag));
}

Expr StreamExpr::sharedDigit() const {
  return {seed.builder(), SharedDigitOp::create(seed.builder(), seed, stream)};
}

Exprs computePhilox(StreamExpr stream, Expr block) {
  auto low = [](Expr pair) { return resizeUnsigned(pair, 32); };
  auto high = [](Expr pair) { return resizeUnsigned(pair >> 32, 32); };
  Exprs key{low(stream.seed), high(stream.seed)};
  Exprs words{low(block), high(block), low(stream.stream), high(stream.stream)};
  for (uint32_t round = 0; round < philoxRounds; ++round) {
    Expr first = resizeUnsigned(words[0], 64) * philoxMultipliers[0];
    Expr second = resizeUnsigned(words[2], 64) * philoxMultipliers[1];
    words = {high(second) ^ (words[1] ^ (key[0] + round * philoxKeySteps[0])),
             low(second),
             high(first) ^ (words[3] ^ (key[1] + round * philoxKeySteps[1])),
             low(first)};
  }
  return words;
}

Type variateType(Builder &builder, Family family) {
  switch (family) {
  case Family::Word32:
  case Family::Digit:
    return builder.getI32Type();
  case Family::Word64:
  case Family::Substream:
    return builder.getI64Type();
  case Family::Normal32:
    return builder.getF32Type();
  case Family::Normal64:
    return builder.getF64Type();
  }
  llvm_unreachable("unknown family");
}

Exprs readVariates(Family family, ArrayRef<Expr> words, bool usesHardwareMath) {
  if (family == Family::Digit) {
    Exprs digits;
    for (Expr word : words)
      digits.append({word & 0xFFFF, word >> digitWidth});
    return digits;
  }
  Exprs variates(words);
  if (variatesPerBlock(family) == 2)
    variates = {joinWords(words[0], words[1]), joinWords(words[2], words[3])};
  auto normalPair = usesHardwareMath && family == Family::Normal32
                        ? hardwareNormalPair
                        : standardNormalPair;
  if (family == Family::Normal32 || family == Family::Normal64)
    for (size_t i = 0; i < variates.size(); i += 2)
      llvm::copy(normalPair(variates[i], variates[i + 1]), &variates[i]);
  return variates;
}

Expr pickVariate(ArrayRef<Expr> variates, Expr position) {
  Expr place = resizeUnsigned(position, 32) & (variates.size() - 1);
  Expr picked = variates.front();
  for (size_t i = 1; i < variates.size(); ++i)
    picked = select(equal(place, i), variates[i], picked);
  return picked;
}

StreamExpr sharingStream(StreamExpr stream) {
  constexpr uint64_t neighbours = variatesPerBlock(Family::Digit);
  return {stream.seed, stream.stream & -neighbours};
}

Expr pickSharedDigit(StreamExpr stream, ArrayRef<Expr> words) {
  Expr place = resizeUnsigned(stream.stream, 32);
  return (pickVariate(words, place >> 1) >> ((place & 1) * digitWidth)) &
         0xFFFF;
}

Expr blockOf(Family family, Expr position) {
  return position >> llvm::Log2_32(variatesPerBlock(family));
}

Expr familyBlockOf(Family family, Expr count) {
  return blockOf(family, count) | (static_cast<uint64_t>(family) << 56);
}

StreamExpr substream(StreamExpr parent, Family family, Expr position) {
  StreamExpr first =
      parent.derive(streamTag::firstLibraryTag + static_cast<uint32_t>(family));
  return {first.seed, first.stream + position};
}

} // namespace kybos::ir
