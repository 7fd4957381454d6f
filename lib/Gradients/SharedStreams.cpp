#include "Faults.h"
#include "Flow.h"
#include "kybos/Transforms/Passes.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace kybos::ir {

using Uses = llvm::SetVector<OpOperand *>;

/// The uses of streams from which a position is passed on to one of the draws.
static Uses findUsesLeadingTo(KernelOp kernel,
                              function_ref<bool(Operation *)> isWanted) {
  DenseMap<Value, SmallVector<OpOperand *, 2>> sources;
  Uses uses;
  kernel.walk([&](Operation *op) {
    for (const Channel &channel : channelsOf(op))
      for (Value target : channel.targets)
        sources[target] = channel.sources;
    if (isa<arith::SelectOp>(op))
      sources[op->getResult(0)] = {&op->getOpOperand(1), &op->getOpOperand(2)};
    if (!isa<DrawOpInterface>(op))
      return;
    sources[op->getResult(1)] = {&op->getOpOperand(0)};
    if (isWanted(op))
      uses.insert(&op->getOpOperand(0));
  });
  for (size_t next = 0; next < uses.size(); ++next)
    uses.insert_range(sources[uses[next]->get()]);
  return uses;
}

static bool isRepeated(OpOperand &use) {
  Operation *definer = use.get().getParentRegion()->getParentOp();
  for (Operation *op = use.getOwner()->getParentOp(); op != definer;
       op = op->getParentOp())
    if (isa<scf::ForOp, scf::WhileOp>(op))
      return true;
  return false;
}

/// A front end passes such a stream along paths on which nothing draws from it.
static bool isPlaceholder(OpOperand &use) {
  return !isa<DrawOpInterface>(use.getOwner()) &&
         matchPattern(use.get(), m_Op<RngCreateOp>(m_Zero(), m_Zero()));
}

LogicalResult checkSharedStreams(KernelOp kernel,
                                 const DenseSet<Operation *> &independent) {
  if (independent.empty())
    return success();
  Uses drawing = findUsesLeadingTo(kernel, [](Operation *) { return true; });
  // Any draw may be behind a `kybos.scored`.
  bool mayAllBeScored = llvm::any_of(independent, llvm::IsaPred<ScoredOp>);
  auto mustBeIndependent = [&](Operation *draw) {
    return mayAllBeScored || independent.contains(draw);
  };
  for (OpOperand *use : findUsesLeadingTo(kernel, mustBeIndependent)) {
    auto competes = [&](OpOperand &other) {
      return other.getOwner() != use->getOwner()
                 ? drawing.contains(&other) &&
                       !scf::insideMutuallyExclusiveBranches(use->getOwner(),
                                                             other.getOwner())
                 : &other != use && drawing.contains(&other) &&
                       !isa<arith::SelectOp>(use->getOwner());
    };
    if (!isPlaceholder(*use) &&
        (isRepeated(*use) || llvm::any_of(use->get().getUses(), competes)))
      return emitError(
          use->getOwner()->getLoc(),
          "this stream's draws are repeated, as by rng.clone(), "
          "and a score or an implicit derivative is right only for a draw that "
          "is independent of the others; draw the value once and use it twice");
  }
  return success();
}

} // namespace kybos::ir
