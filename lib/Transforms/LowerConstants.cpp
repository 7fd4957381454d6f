#include "kybos/Transforms/Arrays.h"
#include "kybos/Transforms/Passes.h"
#include "kybos/Transforms/Pinning.h"

namespace kybos::ir {
#define GEN_PASS_DEF_LOWERCONSTANTS
#include "kybos/Transforms/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

static bool isOnlyRead(memref::GetGlobalOp array, memref::GlobalOp global) {
  return global &&
         isa_and_nonnull<DenseElementsAttr>(global.getConstantInitValue()) &&
         llvm::all_of(getArrayUsers(array),
                      llvm::IsaPred<memref::LoadOp, memref::DimOp>);
}

static void lowerUses(memref::GetGlobalOp array, memref::GlobalOp global) {
  auto values = cast<DenseElementsAttr>(global.getConstantInitValue());
  DenseElementsAttr table =
      values.reshape(values.getType().clone({values.getNumElements()}));
  ImplicitLocOpBuilder builder(array.getLoc(), array);
  auto layout =
      ArrayLayout::rowMajor(builder, "`" + global.getSymName().str() + "`",
                            array.getType().getShape());
  for (Operation *user : getArrayUsers(array)) {
    if (isa<memref::DimOp>(user)) {
      layout.replaceDim(user);
      continue;
    }
    builder.setInsertionPoint(user);
    builder.setLoc(user->getLoc());
    user->getResult(0).replaceAllUsesWith(
        lookup(table, layout.locate(builder, getAccessIndices(user))));
    user->erase();
  }
  eraseCasts(array);
  array.erase();
}

namespace {
struct LowerConstantsPass
    : kybos::ir::impl::LowerConstantsBase<LowerConstantsPass> {
  void runOnOperation() override {
    if (failed(unpin(getOperation())))
      return signalPassFailure();
    ModuleOp module = getOperation();
    SymbolTable symbols(module);
    SmallVector<memref::GetGlobalOp> arrays;
    module.walk([&](memref::GetGlobalOp array) { arrays.push_back(array); });
    for (memref::GetGlobalOp array : arrays) {
      auto global = symbols.lookup<memref::GlobalOp>(array.getName());
      if (!isOnlyRead(array, global)) {
        array.emitError("this is not a constant that is only loaded from; run "
                        "--kybos-prepare first");
        return signalPassFailure();
      }
      lowerUses(array, global);
    }
    for (auto global :
         llvm::make_early_inc_range(module.getOps<memref::GlobalOp>()))
      global.erase();
  }
};
} // namespace
