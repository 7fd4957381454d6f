#include "kybos/Target/NVVM/Passes.h"

namespace kybos::ir {
#define GEN_PASS_DEF_UNROLLDRAWS
#include "kybos/Target/NVVM/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

/// The most variates in a block, but for digits.
static constexpr int copies = 4;
/// A larger body gains little, and its copies crowd the instruction cache.
static constexpr size_t maxOps = 400;

static bool drawsInEachStep(scf::WhileOp loop) {
  return llvm::any_of(loop.getAfter().getOps<scf::IfOp>(), [](scf::IfOp draw) {
    return !draw.getThenRegion().getOps<PhiloxOp>().empty() ||
           !draw.getThenRegion().getOps<SharedDigitOp>().empty();
  });
}

static bool isSmallAndInnermost(scf::WhileOp loop) {
  size_t ops = 0, loops = 0;
  loop.walk([&](Operation *op) {
    ++ops;
    loops += isa<scf::WhileOp>(op);
  });
  return ops <= maxOps && loops == 1;
}

namespace {
struct UnrollDrawsPass : kybos::ir::impl::UnrollDrawsBase<UnrollDrawsPass> {
  void runOnOperation() override {
    MLIRContext *context = &getContext();
    auto unroll = LLVM::LoopUnrollAttr::get(
        context, {}, Builder(context).getI32IntegerAttr(copies), {}, {}, {}, {},
        {});
    auto annotation =
        LLVM::LoopAnnotationAttr::get(context, {}, {}, {}, unroll, {}, {}, {},
                                      {}, {}, {}, {}, {}, {}, {}, {});
    getOperation().walk([&](scf::WhileOp loop) {
      if (drawsInEachStep(loop) && isSmallAndInnermost(loop))
        loop->setAttr("loop_annotation", annotation);
    });
  }
};
} // namespace
