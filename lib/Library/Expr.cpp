#include "kybos/Library/Expr.h"

#include "kybos/Dialect/Dialect.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace kybos::ir {

template <typename Op, typename... Args>
static Expr emit(ImplicitLocOpBuilder &builder, Args... args) {
  return {builder, Op::create(builder, args...).getResult()};
}

template <typename Op>
static Expr binary(Expr lhs, Expr rhs) {
  return emit<Op>(lhs.builder(), lhs.value(), rhs.value());
}

template <typename Op>
static Expr convert(Expr operand, Type element) {
  Type type = getElementTypeOrSelf(element);
  if (auto vector = dyn_cast<VectorType>(operand.type()))
    type = vector.clone(type);
  return emit<Op>(operand.builder(), type, operand.value());
}

template <typename FloatOp, typename IntOp>
static Expr arithmetic(Expr lhs, Expr rhs) {
  return lhs.isFloat() ? binary<FloatOp>(lhs, rhs) : binary<IntOp>(lhs, rhs);
}

static Expr compare(Expr lhs, Expr rhs, arith::CmpFPredicate ofFloats,
                    arith::CmpIPredicate ofIntegers) {
  if (lhs.isFloat())
    return emit<arith::CmpFOp>(lhs.builder(), ofFloats, lhs.value(),
                               rhs.value());
  return emit<arith::CmpIOp>(lhs.builder(), ofIntegers, lhs.value(),
                             rhs.value());
}

Exprs wrap(ImplicitLocOpBuilder &builder, ValueRange values) {
  Exprs exprs;
  for (Value value : values)
    exprs.emplace_back(builder, value);
  return exprs;
}

SmallVector<Value> unwrap(ArrayRef<Expr> exprs) {
  return {exprs.begin(), exprs.end()};
}

static Expr constant(ImplicitLocOpBuilder &builder, Type type,
                     TypedAttr element) {
  if (auto vector = dyn_cast<VectorType>(type))
    element = cast<TypedAttr>(SplatElementsAttr::get(vector, element));
  return emit<arith::ConstantOp>(builder, element);
}

Expr floatConstant(ImplicitLocOpBuilder &builder, Type type, double number) {
  return constant(builder, type,
                  builder.getFloatAttr(getElementTypeOrSelf(type), number));
}

Expr intConstant(ImplicitLocOpBuilder &builder, Type type, uint64_t bits) {
  Type element = getElementTypeOrSelf(type);
  APInt number = APInt(64, bits).zextOrTrunc(element.getIntOrFloatBitWidth());
  return constant(builder, type, builder.getIntegerAttr(element, number));
}

Expr intConstant(ImplicitLocOpBuilder &builder, unsigned width, uint64_t bits) {
  return intConstant(builder, builder.getIntegerType(width), bits);
}

Expr operator+(Expr lhs, Expr rhs) {
  return arithmetic<arith::AddFOp, arith::AddIOp>(lhs, rhs);
}
Expr operator-(Expr lhs, Expr rhs) {
  return arithmetic<arith::SubFOp, arith::SubIOp>(lhs, rhs);
}
Expr operator*(Expr lhs, Expr rhs) {
  return arithmetic<arith::MulFOp, arith::MulIOp>(lhs, rhs);
}
Expr operator/(Expr lhs, Expr rhs) { return binary<arith::DivFOp>(lhs, rhs); }
Expr operator&(Expr lhs, Expr rhs) { return binary<arith::AndIOp>(lhs, rhs); }
Expr operator|(Expr lhs, Expr rhs) { return binary<arith::OrIOp>(lhs, rhs); }
Expr operator^(Expr lhs, Expr rhs) { return binary<arith::XOrIOp>(lhs, rhs); }
Expr operator<<(Expr lhs, Expr rhs) { return binary<arith::ShLIOp>(lhs, rhs); }
Expr operator>>(Expr lhs, Expr rhs) { return binary<arith::ShRUIOp>(lhs, rhs); }
Expr shiftRightSigned(Expr lhs, Expr rhs) {
  return binary<arith::ShRSIOp>(lhs, rhs);
}
Expr unsignedMin(Expr lhs, Expr rhs) {
  return binary<arith::MinUIOp>(lhs, rhs);
}
Expr signedMin(Expr lhs, Expr rhs) { return binary<arith::MinSIOp>(lhs, rhs); }
Expr signedMax(Expr lhs, Expr rhs) { return binary<arith::MaxSIOp>(lhs, rhs); }

Expr operator<(Expr lhs, Expr rhs) {
  return compare(lhs, rhs, arith::CmpFPredicate::OLT,
                 arith::CmpIPredicate::slt);
}
Expr operator<=(Expr lhs, Expr rhs) {
  return compare(lhs, rhs, arith::CmpFPredicate::OLE,
                 arith::CmpIPredicate::sle);
}
Expr operator>(Expr lhs, Expr rhs) { return rhs < lhs; }
Expr operator>=(Expr lhs, Expr rhs) { return rhs <= lhs; }
Expr equal(Expr lhs, Expr rhs) {
  return compare(lhs, rhs, arith::CmpFPredicate::OEQ, arith::CmpIPredicate::eq);
}
Expr notEqual(Expr lhs, Expr rhs) {
  return compare(lhs, rhs, arith::CmpFPredicate::UNE, arith::CmpIPredicate::ne);
}
Expr unsignedLess(Expr lhs, Expr rhs) {
  return emit<arith::CmpIOp>(lhs.builder(), arith::CmpIPredicate::ult,
                             lhs.value(), rhs.value());
}

Expr multiplyHigh(Expr lhs, Expr rhs) {
  unsigned width = lhs.width();
  if (width < 64) {
    Expr product = resizeUnsigned(lhs, 64) * resizeUnsigned(rhs, 64);
    return resizeUnsigned(product >> width, width);
  }
  // No vector unit and no portable device has a 128-bit product.
  constexpr uint64_t lowWord = 0xffffffff;
  Expr lhsLow = lhs & lowWord, lhsHigh = lhs >> 32;
  Expr rhsLow = rhs & lowWord, rhsHigh = rhs >> 32;
  Expr upper = lhsHigh * rhsLow + ((lhsLow * rhsLow) >> 32);
  Expr lower = lhsLow * rhsHigh + (upper & lowWord);
  return lhsHigh * rhsHigh + (upper >> 32) + (lower >> 32);
}

Expr operator-(Expr operand) {
  if (operand.isFloat())
    return emit<arith::NegFOp>(operand.builder(), operand.value());
  return 0 - operand;
}

Expr operator~(Expr operand) { return operand ^ -1; }

Expr select(Expr condition, Expr ifTrue, Expr ifFalse) {
  return emit<arith::SelectOp>(condition.builder(), condition.value(),
                               ifTrue.value(), ifFalse.value());
}

Expr squareRoot(Expr operand) {
  return emit<math::SqrtOp>(operand.builder(), operand.value());
}

Expr toBits(Expr number) {
  return convert<arith::BitcastOp>(
      number, number.builder().getIntegerType(number.width()));
}

Expr fromBits(Expr bits) {
  Builder &builder = bits.builder();
  return convert<arith::BitcastOp>(
      bits, bits.width() == 32 ? builder.getF32Type() : builder.getF64Type());
}

template <typename ExtendOp>
static Expr resize(Expr integer, unsigned width) {
  if (integer.width() == width)
    return integer;
  Type type = integer.builder().getIntegerType(width);
  return integer.width() < width ? convert<ExtendOp>(integer, type)
                                 : convert<arith::TruncIOp>(integer, type);
}

Expr resizeUnsigned(Expr integer, unsigned width) {
  return resize<arith::ExtUIOp>(integer, width);
}

Expr resizeSigned(Expr integer, unsigned width) {
  return resize<arith::ExtSIOp>(integer, width);
}

Expr toFloat(Expr integer, Type type) {
  return convert<arith::SIToFPOp>(integer, type);
}

Expr toInteger(Expr number, unsigned width) {
  return convert<arith::FPToSIOp>(number,
                                  number.builder().getIntegerType(width));
}

Expr lookup(DenseElementsAttr table, Expr index) {
  return emit<LookupOp>(index.builder(), table.getElementType(),
                        cast<ElementsAttr>(table),
                        resizeUnsigned(index, 64).value());
}

Exprs branch(Expr condition, function_ref<Exprs()> ifTrue,
             function_ref<Exprs()> ifFalse) {
  ImplicitLocOpBuilder &builder = condition.builder();
  // MLIR passes this very builder to the callbacks, moved into each region.
  auto yielding = [&](function_ref<Exprs()> side) {
    return [&builder, side](OpBuilder &, Location) {
      scf::YieldOp::create(builder, unwrap(side()));
    };
  };
  return wrap(builder, scf::IfOp::create(builder, condition.value(),
                                         yielding(ifTrue), yielding(ifFalse))
                           .getResults());
}

Exprs repeatWhile(ArrayRef<Expr> state,
                  function_ref<Expr(ArrayRef<Expr>)> condition,
                  function_ref<Exprs(ArrayRef<Expr>)> step) {
  auto test = [&](ArrayRef<Expr> values) {
    return std::pair(condition(values), Exprs(values));
  };
  return repeatInPhases(state.front().builder(), state, test, step);
}

Exprs repeatInPhases(ImplicitLocOpBuilder &builder, ArrayRef<Expr> state,
                     function_ref<std::pair<Expr, Exprs>(ArrayRef<Expr>)> test,
                     function_ref<Exprs(ArrayRef<Expr>)> step) {
  // The op is made last, since its result types come from the test.
  OperationState loop(builder.getLoc(), scf::WhileOp::getOperationName());
  loop.addOperands(unwrap(state));
  auto openRegion = [&](TypeRange types) {
    SmallVector<Location> locs(types.size(), loop.location);
    return wrap(
        builder,
        builder.createBlock(loop.addRegion(), {}, types, locs)->getArguments());
  };
  {
    OpBuilder::InsertionGuard guard(builder);
    auto [condition, forwarded] = test(openRegion(ValueRange(loop.operands)));
    auto exit = scf::ConditionOp::create(builder, condition, unwrap(forwarded));
    loop.addTypes(exit.getArgs().getTypes());
    scf::YieldOp::create(builder, unwrap(step(openRegion(loop.types))));
  }
  return wrap(builder, builder.OpBuilder::create(loop)->getResults());
}

} // namespace kybos::ir
