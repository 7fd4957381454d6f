#include "LoopBuilder.h"

#include "Aliases.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using arith::CmpIPredicate;

namespace kybos::ir {

FailureOr<bool> isFast(Operation *op) {
  Attribute precision = op->getAttr(precisionAttrName);
  auto name = dyn_cast_or_null<StringAttr>(precision);
  if (precision && !(name && (name == "fast" || name == "exact")))
    return op->emitOpError("has the precision ")
           << precision << ", which is neither \"exact\" nor \"fast\"";
  return name && name == "fast";
}

bool isOnDevice(Operation *op) {
  while ((op = op->getParentOp()))
    if (isa<KernelOp, scf::ParallelOp, scf::ForallOp>(op) ||
        op->getName().getDialectNamespace() == "linalg" ||
        op->hasAttr(entryAttrName))
      return true;
  return false;
}

Value LoopBuilder::constant(int64_t number) {
  return arith::ConstantIndexOp::create(*this, number);
}

Value LoopBuilder::materialize(OpFoldResult number) {
  if (auto value = dyn_cast<Value>(number))
    return value;
  return constant(cast<IntegerAttr>(cast<Attribute>(number)).getInt());
}

Value LoopBuilder::add(Value lhs, Value rhs) {
  return createOrFold<arith::AddIOp>(lhs, rhs);
}

Value LoopBuilder::subtract(Value lhs, Value rhs) {
  return createOrFold<arith::SubIOp>(lhs, rhs);
}

Value LoopBuilder::multiply(Value lhs, Value rhs) {
  return createOrFold<arith::MulIOp>(lhs, rhs);
}

Value LoopBuilder::divide(Value lhs, Value rhs) {
  return createOrFold<arith::DivUIOp>(lhs, rhs);
}

Value LoopBuilder::divideUp(Value lhs, Value rhs) {
  return createOrFold<arith::CeilDivUIOp>(lhs, rhs);
}

Value LoopBuilder::minimum(Value lhs, Value rhs) {
  return createOrFold<arith::MinUIOp>(lhs, rhs);
}

Value LoopBuilder::compare(CmpIPredicate predicate, Value lhs, Value rhs) {
  return createOrFold<arith::CmpIOp>(predicate, lhs, rhs);
}

Value LoopBuilder::convert(Value value, Type type) {
  if (value.getType().isIndex() == type.isIndex())
    return value;
  // MLIR would fold away a round trip through a narrower type.
  if (!type.isInteger(64) && !value.getType().isInteger(64))
    return arith::IndexCastOp::create(*this, type, value);
  return createOrFold<arith::IndexCastOp>(type, value);
}

Value LoopBuilder::product(ValueRange extents) {
  if (extents.empty())
    return constant(1);
  Value total = extents.front();
  for (Value extent : extents.drop_front()) {
    Value divisor = createOrFold<arith::MaxUIOp>(extent, constant(1));
    check(compare(CmpIPredicate::ule, total,
                  divide(constant(INT64_MAX), divisor)),
          CheckKind::Value, "the count {} times {} does not fit in an i64",
          {total, extent});
    total = multiply(total, extent);
  }
  return total;
}

Value LoopBuilder::linearize(ValueRange indices, ValueRange extents) {
  Value position = constant(0);
  for (auto [index, extent] : llvm::zip(indices, extents))
    position = add(multiply(position, extent), index);
  return position;
}

Values LoopBuilder::delinearize(Value position, ValueRange extents) {
  Values indices(extents.size());
  for (size_t axis = extents.size(); axis-- > 1;) {
    Value rest = divide(position, extents[axis]);
    indices[axis] = subtract(position, multiply(rest, extents[axis]));
    position = rest;
  }
  if (!indices.empty())
    indices.front() = position;
  return indices;
}

Values LoopBuilder::extentsOf(Value array) {
  Values extents;
  for (auto [axis, extent] :
       llvm::enumerate(cast<MemRefType>(array.getType()).getShape()))
    extents.push_back(
        ShapedType::isStatic(extent)
            ? constant(extent)
            : createOrFold<memref::DimOp>(array, static_cast<int64_t>(axis)));
  return extents;
}

void LoopBuilder::check(Value condition, CheckKind kind, const Twine &message,
                        ValueRange details) {
  if (matchPattern(condition, m_One()))
    return;
  Values shown = llvm::map_to_vector(
      details, [&](Value detail) { return convert(detail, getI64Type()); });
  CheckOp::create(*this, condition, message.str(), shown, kind);
}

Values LoopBuilder::forEach(ValueRange begins, ValueRange ends,
                            ValueRange state,
                            function_ref<Values(ValueRange, ValueRange)> body) {
  // MLIR passes this very builder to the callback, moved into the loops.
  return scf::buildLoopNest(*this, getLoc(), begins, ends,
                            Values(ends.size(), constant(1)), state,
                            [&](OpBuilder &, Location, ValueRange indices,
                                ValueRange now) { return body(indices, now); })
      .results;
}

scf::ParallelOp LoopBuilder::forAll(StringRef origin, ValueRange extents,
                                    function_ref<void(ValueRange)> body) {
  // The op needs at least one axis.
  Values ends = extents.empty() ? Values{constant(1)} : Values(extents);
  Values begins(ends.size(), constant(0)), steps(ends.size(), constant(1));
  auto loop = scf::ParallelOp::create(*this, begins, ends, steps);
  loop->setAttr(originAttrName, getStringAttr(origin));
  InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  body(loop.getBody()->getArguments().take_front(extents.size()));
  return loop;
}

Values LoopBuilder::inlineBlock(Block &block, ValueRange arguments) {
  IRMapping mapping;
  mapping.map(block.getArguments(), arguments);
  for (Operation &op : block.without_terminator())
    clone(op, mapping);
  return llvm::map_to_vector(
      block.getTerminator()->getOperands(),
      [&](Value value) { return mapping.lookupOrDefault(value); });
}

void LoopBuilder::copyElements(Value source, Value target) {
  forAll("memref.copy", extentsOf(target), [&](ValueRange indices) {
    Value element = memref::LoadOp::create(*this, source, indices);
    memref::StoreOp::create(*this, element, target, indices);
  });
}

/// The queue that an array's buffer was made on, if the program named one.
static Value findQueue(Value array) {
  auto maker = findWhole(array).getDefiningOp<QueuedOpInterface>();
  if (!maker || maker.getQueueMutable().empty())
    return {};
  return maker.getQueueMutable()[0].get();
}

Value LoopBuilder::snapshot(Value array) {
  auto given = cast<MemRefType>(array.getType());
  auto type = MemRefType::get(given.getShape(), given.getElementType());
  Value queue = findQueue(array);
  Values sizes;
  for (auto [axis, extent] : llvm::enumerate(extentsOf(array)))
    if (type.isDynamicDim(axis))
      sizes.push_back(queue ? convert(extent, getI64Type()) : extent);
  Value copy = queue ? AllocOp::create(*this, type, sizes, queue).getResult()
                     : memref::AllocOp::create(*this, type, sizes).getResult();
  copyElements(array, copy);
  return copy;
}

} // namespace kybos::ir
