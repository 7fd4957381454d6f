#include "kybos/Library/Effects.h"
#include "kybos/Target/LLVM/Memory.h"
#include "kybos/Target/NVVM/Passes.h"

namespace kybos::ir {
#define GEN_PASS_DEF_WIDENSTORES
#include "kybos/Target/NVVM/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

static constexpr unsigned widestStoreBytes = 16;

static void widen(StoreRunOp run) {
  Type element = run.getMemory().getType().getElementType();
  int64_t count = run.getValues().size();
  uint64_t bytes = count * element.getIntOrFloatBitWidth() / 8;
  if (count == 1 || bytes > widestStoreBytes)
    return;

  ImplicitLocOpBuilder builder(run.getLoc(), run);
  Expr start(builder, run.getStart()), extent(builder, run.getExtent());
  Expr stride(builder, run.getStride()), offset(builder, run.getOffset());
  Value memory = UnrealizedConversionCastOp::create(
                     builder, pointerType(builder), run.getMemory())
                     .getResult(0);
  Value address = elementAddress(memory, element, offset + start);
  Expr lowBits(builder, LLVM::PtrToIntOp::create(builder, builder.getI32Type(),
                                                 address));
  // The starts of whole runs are below this, and negative ones above it.
  Expr starts = select(equal(stride, 1), signedMax(extent - (count - 1), 0),
                       extent.like(0));
  either(
      unsignedLess(start, starts) & equal(lowBits & (bytes - 1), 0),
      [&] {
        Value whole =
            LLVM::PoisonOp::create(builder, VectorType::get(count, element));
        for (auto [lane, value] : llvm::enumerate(run.getValues()))
          whole = LLVM::InsertElementOp::create(
              builder, whole, value, intConstant(builder, 32, lane).value());
        LLVM::StoreOp::create(builder, whole, address, bytes);
      },
      [&] { builder.clone(*run); });
  run.erase();
}

namespace {
struct WidenStoresPass : kybos::ir::impl::WidenStoresBase<WidenStoresPass> {
  void runOnOperation() override { getOperation().walk(widen); }
};
} // namespace
