// Each element of an output is one item's, and takes its terms in the order of
// the op's loops. So no device and no split of the work changes a bit.

#include "StructuredOp.h"

#include "Aliases.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/AffineExpr.h"

using namespace mlir;
using namespace kybos::ir;

/// About the most terms of an element in one launch, as a GPU driver may limit
/// the time or the iterations of an item. Their order does not depend on it.
static constexpr int64_t maxTermsAtOnce = 1 << 14;

namespace {
class LoopNest {
public:
  LoopNest(LoopBuilder &builder, const StructuredOp &structured);

  /// Whether the loop's iterations write different elements of every output.
  bool isIndependent(unsigned loop) const;
  /// Runs the body once, from memory to memory.
  void buildIteration(ValueRange indices);
  /// Runs the inner loops, with the first of them from `begin` to `end`.
  void buildElement(ValueRange outerIndices, Value begin, Value end);

  Values extents;
  /// The independent loops' extents, and the others'.
  Values outer, inner;

private:
  Values locate(size_t operand, ValueRange indices);
  Values load(size_t first, size_t end, ValueRange indices);
  Values compute(ValueRange indices, ValueRange outputs);
  void store(ValueRange outputs, ValueRange indices);

  LoopBuilder &builder;
  const StructuredOp &structured;
};
} // namespace

LoopNest::LoopNest(LoopBuilder &builder, const StructuredOp &structured)
    : extents(structured.isParallel.size()), builder(builder),
      structured(structured) {
  for (auto [number, operand, map] :
       llvm::enumerate(structured.operands, structured.maps)) {
    if (!isa<MemRefType>(operand.getType()))
      continue;
    for (auto [axis, result, size] :
         llvm::enumerate(map.getResults(), builder.extentsOf(operand))) {
      auto loop = dyn_cast<AffineDimExpr>(result);
      if (!loop)
        continue;
      Value &extent = extents[loop.getPosition()];
      if (extent)
        builder.check(builder.compare(arith::CmpIPredicate::eq, size, extent),
                      CheckKind::Value,
                      "axis " + Twine(axis) + " of operand " + Twine(number) +
                          " has size {}, but the operands before it need {}",
                      {size, extent});
      if (!extent || getConstantIntValue(size))
        extent = size;
    }
  }
  for (auto [loop, extent] : llvm::enumerate(extents))
    (isIndependent(loop) ? outer : inner).push_back(extent);
}

bool LoopNest::isIndependent(unsigned loop) const {
  return structured.isParallel[loop] &&
         llvm::all_of(llvm::drop_begin(structured.maps, structured.inputCount),
                      [&](AffineMap map) {
                        return llvm::is_contained(
                            map.getResults(),
                            getAffineDimExpr(loop, map.getContext()));
                      });
}

static Value evaluate(LoopBuilder &builder, AffineExpr expr, ValueRange indices,
                      ValueRange symbols) {
  if (auto loop = dyn_cast<AffineDimExpr>(expr))
    return indices[loop.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return symbols[symbol.getPosition()];
  if (auto number = dyn_cast<AffineConstantExpr>(expr))
    return builder.constant(number.getValue());
  auto binary = cast<AffineBinaryOpExpr>(expr);
  Value lhs = evaluate(builder, binary.getLHS(), indices, symbols);
  Value rhs = evaluate(builder, binary.getRHS(), indices, symbols);
  if (expr.getKind() == AffineExprKind::Add)
    return builder.add(lhs, rhs);
  if (expr.getKind() == AffineExprKind::Mul)
    return builder.multiply(lhs, rhs);
  if (expr.getKind() == AffineExprKind::CeilDiv)
    return arith::CeilDivSIOp::create(builder, lhs, rhs);
  Value quotient = arith::FloorDivSIOp::create(builder, lhs, rhs);
  if (expr.getKind() == AffineExprKind::FloorDiv)
    return quotient;
  return builder.subtract(lhs, builder.multiply(quotient, rhs));
}

Values LoopNest::locate(size_t operand, ValueRange indices) {
  return llvm::map_to_vector(
      structured.maps[operand].getResults(), [&](AffineExpr result) {
        return evaluate(builder, result, indices, structured.symbols);
      });
}

Values LoopNest::load(size_t first, size_t end, ValueRange indices) {
  Values elements;
  for (size_t number = first; number < end; ++number) {
    Value operand = structured.operands[number];
    if (isa<MemRefType>(operand.getType()))
      operand =
          memref::LoadOp::create(builder, operand, locate(number, indices));
    elements.push_back(operand);
  }
  return elements;
}

Values LoopNest::compute(ValueRange indices, ValueRange outputs) {
  Values arguments = load(0, structured.inputCount, indices);
  llvm::append_range(arguments, outputs);
  llvm::append_range(arguments, indices);
  return builder.inlineBlock(structured.body(), arguments);
}

void LoopNest::store(ValueRange outputs, ValueRange indices) {
  size_t number = structured.inputCount;
  for (Value element : outputs) {
    memref::StoreOp::create(builder, element, structured.operands[number],
                            locate(number, indices));
    ++number;
  }
}

void LoopNest::buildIteration(ValueRange indices) {
  Values old = load(structured.inputCount, structured.operands.size(), indices);
  store(compute(indices, old), indices);
}

void LoopNest::buildElement(ValueRange outerIndices, Value begin, Value end) {
  Values begins(inner.size(), builder.constant(0)), ends = inner;
  if (begin) {
    begins.front() = begin;
    ends.front() = end;
  }
  auto interleave = [&](ValueRange innerIndices) {
    Values indices;
    auto nextOuter = outerIndices.begin(), nextInner = innerIndices.begin();
    for (unsigned loop = 0; loop < extents.size(); ++loop)
      indices.push_back(isIndependent(loop) ? *nextOuter++ : *nextInner++);
    return indices;
  };
  bool movesOutput = false;
  for (AffineMap map : llvm::drop_begin(structured.maps, structured.inputCount))
    for (unsigned loop = 0; loop < extents.size(); ++loop)
      movesOutput |= !isIndependent(loop) && map.isFunctionOfDim(loop);
  if (movesOutput) {
    builder.forEach(begins, ends, {}, [&](ValueRange indices, ValueRange) {
      buildIteration(interleave(indices));
      return Values();
    });
    return;
  }
  Values place = interleave(begins);
  Values totals = builder.forEach(
      begins, ends,
      load(structured.inputCount, structured.operands.size(), place),
      [&](ValueRange indices, ValueRange sofar) {
        return compute(interleave(indices), sofar);
      });
  store(totals, place);
}

/// Items run in any order, so none may read what another writes.
static void separateInputs(LoopBuilder &builder, StructuredOp &structured,
                           bool isElementwise) {
  Values &operands = structured.operands;
  for (size_t in = 0; in < structured.inputCount; ++in)
    for (size_t out = structured.inputCount; out < operands.size(); ++out) {
      if (!isa<MemRefType>(operands[in].getType()) ||
          !mayOverlap(operands[in], operands[out]))
        continue;
      if (!isElementwise || structured.maps[in] != structured.maps[out] ||
          !areSameView(operands[in], operands[out]))
        operands[in] = builder.snapshot(operands[in]);
    }
}

void kybos::ir::buildLoops(StructuredOp structured) {
  LoopBuilder builder(structured.op);
  LoopNest nest(builder, structured);
  Value zero = builder.constant(0);
  if (isOnDevice(structured.op)) {
    builder.forEach(Values(nest.extents.size(), zero), nest.extents, {},
                    [&](ValueRange indices, ValueRange) {
                      nest.buildIteration(indices);
                      return Values();
                    });
    return;
  }

  separateInputs(builder, structured, nest.inner.empty());
  auto launch = [&](Value begin, Value end) {
    scf::ParallelOp loop = builder.forAll(
        structured.op->getName().getStringRef(), nest.outer,
        [&](ValueRange indices) { nest.buildElement(indices, begin, end); });
    if (structured.isFast)
      loop->setAttr(precisionAttrName, builder.getStringAttr("fast"));
  };
  std::optional<int64_t> terms =
      getConstantIntValue(builder.product(nest.inner));
  if (terms && *terms <= maxTermsAtOnce)
    return launch({}, {});
  Value termsPerTrip = builder.createOrFold<arith::MaxUIOp>(
      builder.product(ValueRange(nest.inner).drop_front()),
      builder.constant(1));
  Value step = builder.divideUp(builder.constant(maxTermsAtOnce), termsPerTrip);
  auto parts = scf::ForOp::create(builder, zero, nest.inner.front(), step);
  builder.setInsertionPointToStart(parts.getBody());
  Value begin = parts.getInductionVar();
  launch(begin, builder.minimum(builder.add(begin, step), nest.inner.front()));
}

void kybos::ir::buildItem(LoopBuilder &builder, const StructuredOp &structured,
                          Value item) {
  LoopNest nest(builder, structured);
  nest.buildElement(builder.delinearize(item, nest.outer), {}, {});
}
