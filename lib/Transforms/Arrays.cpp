#include "kybos/Transforms/Arrays.h"

#include "kybos/Dialect/Format.h"
#include "kybos/Library/Guards.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace kybos::ir {

int64_t countLocalBytes(Operation *function) {
  uint64_t bytes = 0;
  function->walk([&](memref::AllocaOp local) {
    uint64_t size =
        llvm::divideCeil(local.getType().getElementTypeBitWidth(), 8);
    for (uint64_t extent : local.getType().getShape())
      size = llvm::SaturatingMultiply(size, extent);
    bytes = llvm::SaturatingAdd(bytes, size);
  });
  return static_cast<int64_t>(std::min<uint64_t>(bytes, INT64_MAX));
}

Value stripCasts(Value array) {
  while (auto cast = array.getDefiningOp<memref::CastOp>())
    array = cast.getSource();
  return array;
}

SmallVector<Operation *> getArrayUsers(Value array) {
  llvm::SetVector<Operation *> users;
  SmallVector<Value> aliases{array};
  while (!aliases.empty())
    for (Operation *user : aliases.pop_back_val().getUsers()) {
      if (auto cast = dyn_cast<memref::CastOp>(user))
        aliases.push_back(cast.getResult());
      else
        users.insert(user);
    }
  return {users.begin(), users.end()};
}

void eraseCasts(Value array) {
  SmallVector<Operation *> casts(array.getUsers());
  for (size_t i = 0; i < casts.size(); ++i)
    llvm::append_range(casts, casts[i]->getUsers());
  for (Operation *cast : llvm::reverse(casts))
    cast->erase();
}

ValueRange getAccessIndices(Operation *access) {
  return llvm::TypeSwitch<Operation *, ValueRange>(access)
      .Case<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp>(
          [](auto op) { return op.getIndices(); });
}

Expr fromIndex(ImplicitLocOpBuilder &builder, Value index) {
  return {builder, builder.createOrFold<arith::IndexCastOp>(
                       builder.getI64Type(), index)};
}

Value toIndex(Expr integer) {
  ImplicitLocOpBuilder &builder = integer.builder();
  return builder.createOrFold<arith::IndexCastOp>(builder.getIndexType(),
                                                  integer.value());
}

ArrayLayout ArrayLayout::rowMajor(ImplicitLocOpBuilder &builder,
                                  std::string description,
                                  ArrayRef<int64_t> shape) {
  ArrayLayout layout{std::move(description), intConstant(builder, 64, 0)};
  for (auto [axis, extent] : llvm::enumerate(shape)) {
    layout.extents.push_back(intConstant(builder, 64, extent));
    layout.strides.push_back(intConstant(
        builder, 64, ShapedType::getNumElements(shape.drop_front(axis + 1))));
  }
  return layout;
}

Expr ArrayLayout::locate(ImplicitLocOpBuilder &builder,
                         ValueRange indices) const {
  Expr element(builder, offset);
  for (auto [axis, operand] : llvm::enumerate(indices)) {
    Expr index = fromIndex(builder, operand), extent(builder, extents[axis]);
    auto safe = PositionOp::create(builder, index, extent);
    require({builder, safe.getInRange()}, CheckKind::Index,
            "index {} is out of range for axis " + Twine(axis) + " of " +
                escapeFormat(description) + " (size {})",
            {index, extent});
    element = element +
              Expr(builder, safe.getPosition()) * Expr(builder, strides[axis]);
  }
  return element;
}

void ArrayLayout::replaceDim(Operation *dim) const {
  ImplicitLocOpBuilder builder(dim->getLoc(), dim);
  int64_t axis = *cast<memref::DimOp>(dim).getConstantIndex();
  dim->getResult(0).replaceAllUsesWith(toIndex({builder, extents[axis]}));
  dim->erase();
}

} // namespace kybos::ir
