#include "kybos/Transforms/ReuseLoads.h"

#include "kybos/Transforms/Arrays.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace kybos::ir;

namespace {

struct SameComputation : llvm::DenseMapInfo<Operation *> {
  static unsigned getHashValue(Operation *op) {
    return OperationEquivalence::computeHash(
        op, OperationEquivalence::directHashValue,
        OperationEquivalence::ignoreHashValue,
        OperationEquivalence::IgnoreLocations);
  }

  static bool isEqual(Operation *first, Operation *second) {
    auto isOp = [](Operation *op) {
      return op != getEmptyKey() && op != getTombstoneKey();
    };
    return first == second ||
           (isOp(first) && isOp(second) &&
            OperationEquivalence::isEquivalentTo(
                first, second, OperationEquivalence::IgnoreLocations));
  }
};

using Computations = DenseSet<Operation *, SameComputation>;

} // namespace

static bool isArgument(Value array) {
  auto argument = dyn_cast<BlockArgument>(stripCasts(array));
  return argument && isa<KernelOp>(argument.getOwner()->getParentOp());
}

static bool mayBeAnArgument(Value value) {
  return isa<MemRefType>(value.getType()) &&
         !stripCasts(value).getDefiningOp<memref::AllocaOp>();
}

/// Two arguments may be the same array, so a store to any of them counts.
static bool mayStoreToAnArgument(Operation *op) {
  return !isa<memref::LoadOp, memref::DimOp, memref::CastOp>(op) &&
         llvm::any_of(op->getOperands(), mayBeAnArgument);
}

static bool computesAnIndex(Operation *op) {
  return isa<arith::ConstantOp, arith::AddIOp, arith::SubIOp, arith::MulIOp,
             arith::IndexCastOp, memref::DimOp, PositionOp>(op) &&
         op->getResult(0).getType().isIntOrIndex();
}

/// Gives whether the block may store to an argument.
static bool reuseLoadsIn(Block &block) {
  Computations indices, loads;
  bool blockStores = false;
  for (Operation &op : llvm::make_early_inc_range(block)) {
    bool stores = mayStoreToAnArgument(&op);
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        stores |= reuseLoadsIn(inner);
    if (stores)
      loads.clear();
    blockStores |= stores;

    auto load = dyn_cast<memref::LoadOp>(op);
    if (load ? !isArgument(load.getMemref()) : !computesAnIndex(&op))
      continue;
    if (auto [earlier, isNew] = (load ? loads : indices).insert(&op); !isNew) {
      op.replaceAllUsesWith(*earlier);
      op.erase();
    }
  }
  return blockStores;
}

void kybos::ir::reuseLoads(KernelOp kernel) {
  reuseLoadsIn(kernel.getBody().front());
}
