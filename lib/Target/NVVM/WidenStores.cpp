#include "kybos/Library/Effects.h"
#include "kybos/Target/LLVM/Memory.h"
#include "kybos/Target/NVVM/Passes.h"

namespace kybos::ir {
#define GEN_PASS_DEF_WIDENSTORES
#include "kybos/Target/NVVM/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

static constexpr uint64_t widestStoreBytes = 16;

static Value toVector(ImplicitLocOpBuilder &builder, ValueRange values) {
  Value vector = LLVM::PoisonOp::create(
      builder, VectorType::get(std::ssize(values), values.front().getType()));
  for (auto [lane, value] : llvm::enumerate(values))
    vector = LLVM::InsertElementOp::create(
        builder, vector, value, intConstant(builder, 32, lane).value());
  return vector;
}

static void widen(StoreRunOp run) {
  Type element = run.getMemory().getType().getElementType();
  int64_t count = run.getValues().size();
  // Until a kernel is flattened, its arrays are not yet memory.
  if (count == 1 || run->getParentOfType<KernelOp>())
    return;
  uint64_t elementBytes = llvm::divideCeil(element.getIntOrFloatBitWidth(), 8);
  uint64_t pieceBytes = std::min(count * elementBytes, widestStoreBytes);
  int64_t perPiece = pieceBytes / elementBytes;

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
      unsignedLess(start, starts) & equal(lowBits & (pieceBytes - 1), 0),
      [&] {
        for (int64_t i = 0; i < count; i += perPiece) {
          Value piece = toVector(builder, run.getValues().slice(i, perPiece));
          LLVM::StoreOp::create(builder, piece,
                                byteAddress(builder, address, i * elementBytes),
                                pieceBytes);
        }
      },
      [&] { builder.clone(*run); });
  run.erase();
}

namespace {
struct WidenStoresPass : kybos::ir::impl::WidenStoresBase<WidenStoresPass> {
  void runOnOperation() override { getOperation().walk(widen); }
};
} // namespace
