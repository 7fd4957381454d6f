#include "Lanes.h"

#include "kybos/Target/LLVM/Memory.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace kybos::ir {

Expr shuffle(Expr first, Expr second, unsigned count,
             function_ref<unsigned(unsigned)> source) {
  SmallVector<int32_t> sources;
  for (unsigned i = 0; i < count; ++i)
    sources.push_back(static_cast<int32_t>(source(i)));
  return {first.builder(),
          LLVM::ShuffleVectorOp::create(first.builder(), first.value(),
                                        second.value(), sources)};
}

Expr interleave(ArrayRef<Expr> vectors) {
  if (vectors.size() == 1)
    return vectors.front();
  std::array<Exprs, 2> sides;
  for (auto [number, vector] : llvm::enumerate(vectors))
    sides[number % 2].push_back(vector);
  Expr even = interleave(sides[0]), odd = interleave(sides[1]);
  unsigned half = cast<VectorType>(even.type()).getNumElements();
  return shuffle(even, odd, 2 * half,
                 [&](unsigned i) { return i / 2 + i % 2 * half; });
}

static unsigned lengthOf(Expr vector) {
  return cast<VectorType>(vector.type()).getNumElements();
}

Exprs split(Expr vector, unsigned count) {
  Exprs parts;
  for (unsigned first = 0; first < lengthOf(vector); first += count)
    parts.push_back(
        shuffle(vector, vector, count, [&](unsigned i) { return first + i; }));
  return parts;
}

Expr concatenate(ArrayRef<Expr> vectors) {
  if (vectors.size() == 1)
    return vectors.front();
  Expr front = concatenate(vectors.take_front(vectors.size() / 2));
  return shuffle(front, concatenate(vectors.drop_front(vectors.size() / 2)),
                 2 * lengthOf(front), [](unsigned i) { return i; });
}

Expr broadcast(Expr scalar, unsigned count) {
  ImplicitLocOpBuilder &builder = scalar.builder();
  auto type = VectorType::get({count}, scalar.type());
  if (Attribute constant; matchPattern(scalar.value(), m_Constant(&constant)))
    return {builder, arith::ConstantOp::create(
                         builder, SplatElementsAttr::get(type, constant))};
  Value empty = LLVM::PoisonOp::create(builder, type);
  Expr first(builder, LLVM::InsertElementOp::create(
                          builder, empty, scalar, intConstant(builder, 32, 0)));
  return shuffle(first, first, count, [](unsigned) { return 0U; });
}

Expr reinterpret(Expr vector, unsigned elementWidth) {
  ImplicitLocOpBuilder &builder = vector.builder();
  int64_t bits =
      cast<VectorType>(vector.type()).getNumElements() * vector.width();
  auto type = VectorType::get({bits / elementWidth},
                              builder.getIntegerType(elementWidth));
  return {builder, LLVM::BitcastOp::create(builder, type, vector.value())};
}

Expr lowestSetBit(Expr bits) {
  return {bits.builder(), LLVM::CountTrailingZerosOp::create(
                              bits.builder(), bits.type(), bits.value(),
                              /*is_zero_poison=*/true)};
}

Expr countBits(Expr bits) {
  return {bits.builder(), LLVM::CtPopOp::create(bits.builder(), bits.value())};
}

static Expr expect(Expr condition, bool usually) {
  return {condition.builder(),
          LLVM::ExpectOp::create(condition.builder(), condition.value(),
                                 condition.like(usually).value())};
}

Expr likely(Expr condition) { return expect(condition, true); }
Expr unlikely(Expr condition) { return expect(condition, false); }

Expr freeze(Expr value) {
  return {value.builder(),
          LLVM::FreezeOp::create(value.builder(), value.value())};
}

unsigned widthOfCondition(Expr condition) {
  Operation *op = condition.value().getDefiningOp();
  return isa_and_present<arith::CmpFOp, arith::CmpIOp>(op)
             ? Expr(condition.builder(), op->getOperand(0)).width()
             : 0;
}

// LLVM does not look through a freeze, and so cannot pack the signs into bytes.
Expr signsOf(Expr condition, unsigned elementWidth) {
  auto test = condition.value().getDefiningOp<arith::CmpIOp>();
  if (test && test.getPredicate() == arith::CmpIPredicate::slt &&
      widthOfCondition(condition) == elementWidth &&
      matchPattern(test.getRhs(), m_Zero()))
    return freeze({condition.builder(), test.getLhs()});
  return freeze(resizeSigned(condition, elementWidth));
}

Lanes::Lanes(ImplicitLocOpBuilder &builder, unsigned width,
             unsigned registerBits)
    : builder(builder), width(width), registerBits(registerBits),
      entry(builder.getInsertionBlock()) {
  for (Value &memory : scratch)
    memory = allocateOnStack(builder, builder.getI64Type(), width);
}

Value Lanes::allocate(Type element, int64_t count) const {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(entry);
  return allocateOnStack(builder, element, count);
}

Expr Lanes::splat(Expr value) const {
  return value.isVector() ? value : broadcast(value, width);
}

Expr Lanes::numbers() const {
  auto numbers = llvm::to_vector(llvm::seq<int64_t>(width));
  return {builder, arith::ConstantOp::create(
                       builder, DenseIntElementsAttr::get(
                                    vectorOf(builder.getI64Type()), numbers))};
}

Expr Lanes::all() const {
  return intConstant(builder, 64, llvm::maskTrailingOnes<uint64_t>(width));
}

static Expr packBits(Expr condition) {
  ImplicitLocOpBuilder &builder = condition.builder();
  Value bits = LLVM::BitcastOp::create(
      builder, builder.getIntegerType(lengthOf(condition)), condition.value());
  return resizeUnsigned({builder, bits}, 64);
}

Expr Lanes::where(Expr condition) const {
  if (!condition.isVector())
    return select(condition, all(), intConstant(builder, 64, 0));
  if (!usesSigns())
    return packBits(condition);
  if (std::optional<Expr> set = findSet(condition))
    return *set;
  unsigned elementWidth = widthOfCondition(condition);
  if (elementWidth < 32)
    return packBits(freeze(condition));
  unsigned count = std::min(width, registerBits / elementWidth);
  Exprs parts;
  for (Expr signs : split(signsOf(condition, elementWidth), count))
    parts.push_back(packBits(signs < 0) << parts.size() * count);
  for (size_t half = parts.size() / 2; half > 0; half /= 2)
    for (size_t i = 0; i < half; ++i)
      parts[i] = parts[i] | parts[i + half];
  return parts.front();
}

Expr Lanes::members(Expr set, unsigned elementWidth) const {
  if (!usesSigns())
    return {builder,
            LLVM::BitcastOp::create(builder, vectorOf(builder.getI1Type()),
                                    resizeUnsigned(set, width).value())};
  elementWidth = std::max(elementWidth, 32U);
  Expr toSign = resizeUnsigned(elementWidth - 1 - numbers(), elementWidth);
  Expr condition = (splat(resizeUnsigned(set, elementWidth)) << toSign) < 0;
  sets[condition] = set;
  return condition;
}

std::optional<Expr> Lanes::findSet(Expr condition) const {
  auto found = sets.find(condition);
  return found == sets.end() ? std::nullopt : std::optional(found->second);
}

Expr Lanes::refit(Expr condition, unsigned elementWidth) const {
  std::optional<Expr> set = findSet(condition);
  return set ? members(*set, elementWidth) : condition;
}

Expr Lanes::extract(Expr value, Expr lane) const {
  if (!value.isVector())
    return value;
  if (value.width() == 1)
    return notEqual((where(value) >> lane) & 1, 0);
  storeTo(value, scratch[0]);
  return loadElements(scratch[0], value.elementType(), lane);
}

void Lanes::forEach(Expr set, ArrayRef<Expr> values,
                    function_ref<void(ArrayRef<Expr>)> body) const {
  for (auto [value, memory] : llvm::zip_first(values, scratch))
    if (value.isVector())
      storeTo(value, memory);
  repeatWhile(
      set, [](ArrayRef<Expr> left) { return notEqual(left[0], 0); },
      [&](ArrayRef<Expr> left) -> Exprs {
        Expr lane = lowestSetBit(left[0]);
        Exprs elements(values);
        for (auto [element, memory] : llvm::zip_first(elements, scratch))
          if (element.isVector())
            element = loadElements(memory, element.elementType(), lane);
        body(elements);
        return {left[0] & (left[0] - 1)};
      });
}

void Lanes::forAll(ArrayRef<Expr> vectors,
                   function_ref<void(ArrayRef<Expr>)> body) const {
  constexpr unsigned lanesInATrip = 4;
  for (auto [vector, memory] : llvm::zip_first(vectors, scratch))
    storeTo(vector, memory);
  repeatWhile(
      intConstant(builder, 64, 0),
      [&](ArrayRef<Expr> first) { return first[0] < width; },
      [&](ArrayRef<Expr> first) -> Exprs {
        for (unsigned i = 0; i < lanesInATrip; ++i) {
          Exprs elements;
          for (auto [vector, memory] : llvm::zip_first(vectors, scratch))
            elements.push_back(
                loadElements(memory, vector.elementType(), first[0] + i));
          body(elements);
        }
        return {first[0] + lanesInATrip};
      });
}

Expr Lanes::map(Expr first, Expr second,
                function_ref<Expr(Expr, Expr)> function) const {
  Type element = first.elementType();
  storeTo(first, scratch[0]);
  storeTo(second, scratch[1]);
  repeatWhile(
      intConstant(builder, 64, 0),
      [&](ArrayRef<Expr> lane) { return lane[0] < width; },
      [&](ArrayRef<Expr> lane) -> Exprs {
        Expr x = loadElements(scratch[0], element, lane[0]);
        Expr result = function(x, loadElements(scratch[1], element, lane[0]));
        storeTo(result, elementAddress(scratch[0], element, lane[0]));
        return {lane[0] + 1};
      });
  return loadFrom(builder, first.type(), scratch[0]);
}

} // namespace kybos::ir
