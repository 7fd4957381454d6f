// A view maps indices, and never addresses: a parameter may have any strides at
// run time, whatever its type says.

#include "Views.h"

#include "Aliases.h"
#include "LoopBuilder.h"
#include "kybos/Dialect/Format.h"
#include "kybos/Transforms/Arrays.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace kybos::ir;
using arith::CmpIPredicate;

/// What messages call the array behind a view.
static std::string describeWhole(Value array) {
  Value whole = findWhole(array);
  if (auto table = whole.getDefiningOp<memref::GetGlobalOp>())
    return escapeFormat("`" + table.getName().str() + "`");
  if (auto name = dyn_cast<NameLoc>(whole.getLoc()))
    return escapeFormat("`" + name.getName().str() + "`");
  return "an array";
}

static Values pick(const Values &values, ArrayRef<int64_t> axes) {
  return llvm::map_to_vector(axes, [&](int64_t axis) { return values[axis]; });
}

namespace {
class ViewFolder {
public:
  /// Each op must come after the views that it uses.
  void visit(Operation *op);

private:
  Values extentsOf(LoopBuilder &builder, Value array);
  /// Checks that a view lies in its source, and gives its extents.
  Values measure(LoopBuilder &builder, Operation *view);
  Values measureSubview(LoopBuilder &builder, memref::SubViewOp view);
  Values measureReshape(LoopBuilder &builder, memref::ReshapeOp view);
  /// Turns a view's indices into those of `source`, which it also sets.
  Values mapIndices(LoopBuilder &builder, Operation *view,
                    const Values &indices, Value &source);
  void foldAccess(Operation *access, unsigned arrayOperand);

  DenseMap<Value, Values> viewExtents;
};
} // namespace

Values ViewFolder::extentsOf(LoopBuilder &builder, Value array) {
  while (isAlias(array.getDefiningOp()))
    array = array.getDefiningOp()->getOperand(0);
  return isPartial(array) ? viewExtents.at(array) : builder.extentsOf(array);
}

Values ViewFolder::measureSubview(LoopBuilder &builder,
                                  memref::SubViewOp view) {
  Values extents;
  llvm::SmallBitVector dropped = view.getDroppedDims();
  for (auto [axis, limit, offset, count, stride] : llvm::enumerate(
           extentsOf(builder, view.getSource()), view.getMixedOffsets(),
           view.getMixedSizes(), view.getMixedStrides())) {
    Value zero = builder.constant(0), size = builder.materialize(count);
    builder.check(builder.compare(CmpIPredicate::sge, size, zero),
                  CheckKind::Value, "a view has the negative size {}", size);
    Value isEmpty = builder.compare(CmpIPredicate::eq, size, zero);
    Value first = builder.materialize(offset);
    Value last = builder.add(
        first, builder.multiply(builder.subtract(size, builder.constant(1)),
                                builder.materialize(stride)));
    for (Value end :
         llvm::SetVector<Value>(llvm::from_range, ArrayRef<Value>{first, last}))
      builder.check(
          builder.createOrFold<arith::OrIOp>(
              isEmpty, builder.compare(CmpIPredicate::ult, end, limit)),
          CheckKind::Index,
          "a view of " + describeWhole(view) + " reaches index {} on axis " +
              Twine(axis) + " of its source (size {})",
          {end, limit});
    if (!dropped[axis])
      extents.push_back(size);
  }
  return extents;
}

static void checkCount(LoopBuilder &builder, ValueRange extents, Value count) {
  Value product = builder.product(extents);
  builder.check(builder.compare(CmpIPredicate::eq, product, count),
                CheckKind::Value, "cannot view {} elements as {}",
                {count, product});
}

Values ViewFolder::measureReshape(LoopBuilder &builder,
                                  memref::ReshapeOp view) {
  Values extents;
  for (auto [axis, extent] :
       llvm::enumerate(cast<MemRefType>(view.getType()).getShape())) {
    if (ShapedType::isStatic(extent)) {
      extents.push_back(builder.constant(extent));
      continue;
    }
    auto read = memref::LoadOp::create(
        builder, view.getShape(), builder.constant(static_cast<int64_t>(axis)));
    visit(read);
    extents.push_back(builder.convert(read, builder.getIndexType()));
  }
  checkCount(builder, extents,
             builder.product(extentsOf(builder, view.getSource())));
  return extents;
}

Values ViewFolder::measure(LoopBuilder &builder, Operation *view) {
  auto materialize = [&](ArrayRef<OpFoldResult> sizes) -> Values {
    return llvm::map_to_vector(
        sizes, [&](OpFoldResult size) { return builder.materialize(size); });
  };
  if (auto subview = dyn_cast<memref::SubViewOp>(view))
    return measureSubview(builder, subview);
  if (auto reshape = dyn_cast<memref::ReshapeOp>(view))
    return measureReshape(builder, reshape);
  if (auto cast = dyn_cast<memref::ReinterpretCastOp>(view))
    return materialize(cast.getMixedSizes());

  Values source = extentsOf(builder, view->getOperand(0)), extents;
  if (auto transpose = dyn_cast<memref::TransposeOp>(view)) {
    for (unsigned axis = 0; axis < source.size(); ++axis)
      extents.push_back(
          source[transpose.getPermutation().getDimPosition(axis)]);
  } else if (auto collapse = dyn_cast<memref::CollapseShapeOp>(view)) {
    for (const auto &group : collapse.getReassociationIndices())
      extents.push_back(builder.product(pick(source, group)));
  } else {
    auto expand = cast<memref::ExpandShapeOp>(view);
    extents = materialize(getMixedValues(expand.getStaticOutputShape(),
                                         expand.getOutputShape(), builder));
    for (auto [group, count] :
         llvm::zip(expand.getReassociationIndices(), source))
      checkCount(builder, pick(extents, group), count);
  }
  return extents;
}

Values ViewFolder::mapIndices(LoopBuilder &builder, Operation *view,
                              const Values &indices, Value &source) {
  source = view->getOperand(0);
  const Values &extents = viewExtents.at(view->getResult(0));
  auto advance = [&](Value start, Value index, OpFoldResult stride) {
    return builder.add(start,
                       builder.multiply(index, builder.materialize(stride)));
  };
  Values mapped;
  if (auto subview = dyn_cast<memref::SubViewOp>(view)) {
    llvm::SmallBitVector dropped = subview.getDroppedDims();
    const Value *index = indices.begin();
    for (auto [axis, offset, stride] : llvm::enumerate(
             subview.getMixedOffsets(), subview.getMixedStrides())) {
      Value start = builder.materialize(offset);
      mapped.push_back(dropped[axis] ? start
                                     : advance(start, *index++, stride));
    }
  } else if (auto transpose = dyn_cast<memref::TransposeOp>(view)) {
    mapped.resize(indices.size());
    for (auto [axis, index] : llvm::enumerate(indices))
      mapped[transpose.getPermutation().getDimPosition(axis)] = index;
  } else if (auto collapse = dyn_cast<memref::CollapseShapeOp>(view)) {
    Values limits = extentsOf(builder, source);
    for (auto [group, index] :
         llvm::zip(collapse.getReassociationIndices(), indices))
      mapped.append(builder.delinearize(index, pick(limits, group)));
    // A view of rank 0 has no groups.
    mapped.resize(limits.size(), builder.constant(0));
  } else if (auto expand = dyn_cast<memref::ExpandShapeOp>(view)) {
    for (const auto &group : expand.getReassociationIndices())
      mapped.push_back(
          builder.linearize(pick(indices, group), pick(extents, group)));
  } else if (auto cast = dyn_cast<memref::ReinterpretCastOp>(view)) {
    // Its offset counts from the start of the allocation.
    source = findWhole(source);
    Value position = builder.materialize(cast.getMixedOffsets().front());
    for (auto [index, stride] : llvm::zip(indices, cast.getMixedStrides()))
      position = advance(position, index, stride);
    Values limits = builder.extentsOf(source);
    Value count = builder.product(limits);
    builder.check(
        builder.compare(CmpIPredicate::ult, position, count), CheckKind::Index,
        "a view reaches element {} of " + describeWhole(source) + " (size {})",
        {position, count});
    mapped = builder.delinearize(position, limits);
  } else {
    mapped = builder.delinearize(builder.linearize(indices, extents),
                                 extentsOf(builder, source));
  }
  return mapped;
}

void ViewFolder::foldAccess(Operation *access, unsigned arrayOperand) {
  Value array = access->getOperand(arrayOperand);
  LoopBuilder builder(access);
  Values indices(getAccessIndices(access));
  if (isPartial(array))
    for (auto [axis, index, extent] :
         llvm::enumerate(indices, extentsOf(builder, array))) {
      Values safe;
      builder.createOrFold<PositionOp>(safe, fromIndex(builder, index).value(),
                                       fromIndex(builder, extent).value());
      builder.check(safe[1], CheckKind::Index,
                    "index {} is out of range for axis " + Twine(axis) +
                        " of a view of " + describeWhole(array) + " (size {})",
                    {index, extent});
      index = toIndex({builder, safe[0]});
    }
  for (Operation *maker = array.getDefiningOp();
       isView(maker) || isAlias(maker); maker = array.getDefiningOp())
    if (isAlias(maker))
      array = maker->getOperand(0);
    else
      indices = mapIndices(builder, maker, indices, array);
  indices.insert(indices.begin(), array);
  access->setOperands(arrayOperand, access->getNumOperands() - arrayOperand,
                      indices);
}

void ViewFolder::visit(Operation *op) {
  LoopBuilder builder(op);
  if (isView(op)) {
    Values extents = measure(builder, op);
    viewExtents[op->getResult(0)] = extents;
  } else if (isa<memref::LoadOp>(op)) {
    foldAccess(op, 0);
  } else if (isa<memref::StoreOp, memref::AtomicRMWOp>(op)) {
    foldAccess(op, 1);
  } else if (auto dim = dyn_cast<memref::DimOp>(op)) {
    auto type = dyn_cast<MemRefType>(dim.getSource().getType());
    int64_t axis = dim.getConstantIndex().value_or(-1);
    if (!type || axis < 0 || axis >= type.getRank())
      return;
    dim.replaceAllUsesWith(extentsOf(builder, dim.getSource())[axis]);
    dim.erase();
  }
}

LogicalResult kybos::ir::foldViews(ModuleOp module) {
  ViewFolder folder;
  SmallVector<Operation *> ops, aliases;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) { ops.push_back(op); });
  for (Operation *op : ops) {
    if (isView(op) || isAlias(op))
      aliases.push_back(op);
    folder.visit(op);
  }
  for (Operation *op : llvm::reverse(aliases)) {
    if (isa<memref::AssumeAlignmentOp>(op))
      op->getResult(0).replaceAllUsesWith(op->getOperand(0));
    if (op->use_empty()) {
      op->erase();
      continue;
    }
    if (!isPartial(op->getResult(0)))
      continue;
    Operation *user = *op->user_begin();
    if (isa<memref::DimOp>(user))
      return user->emitError("the axis must be a constant below the rank");
    return user->emitError("'")
           << user->getName()
           << "' cannot take a view, which exists only while compiling; pass "
              "on its offsets and make the view where it is used, or copy it "
              "to an array of its own";
  }
  return success();
}
