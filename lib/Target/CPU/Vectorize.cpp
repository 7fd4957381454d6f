#include "../Atomics.h"
#include "CountedLoops.h"
#include "Gathers.h"
#include "IndexRanges.h"
#include "Uniformity.h"
#include "Vectorizer.h"
#include "kybos/Library/RareBranches.h"
#include "kybos/Runtime/KernelAbi.h"
#include "kybos/Target/LLVM/BackEnd.h"
#include "kybos/Target/Passes.h"
#include "kybos/Transforms/Arrays.h"
#include "kybos/Transforms/SourceLoops.h"

namespace kybos::ir {
#define GEN_PASS_DEF_VECTORIZE
#include "kybos/Target/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

namespace {

/// Builds the function that runs a frame's items. They start in vectors that
/// keep in step, which is fastest while items are about as long as each other.
/// If lanes turn out to be idle, the rest run in a second copy of the body.
class Entry {
public:
  Entry(func::FuncOp kernel, ImplicitLocOpBuilder &builder, Value frame,
        ConstantPool &constants, const VectorizeOptions &options)
      : kernel(kernel), builder(builder), constants(constants),
        lanes(builder, options.width, options.registerBits),
        group(lanes, frame, options.hasMaskRegisters),
        philox(lanes, options.multipliesEvenLanes) {
    if (options.drawWidth > options.width)
      widePhilox.emplace(
          wideLanes.emplace(builder, options.drawWidth, options.registerBits),
          options.multipliesEvenLanes);
  }

  void build();

private:
  Vectorizer vectorizerFor(func::FuncOp function, DenseSet<Value> varying) {
    return {lanes,
            group,
            philox,
            constants,
            std::move(varying),
            function->hasAttr(fastAttrName)};
  }
  void planDraws(Vectorizer &body);
  void runRefilled(Vectorizer &inStep, Expr first,
                   OpBuilder::InsertPoint setUp);

  func::FuncOp kernel;
  ImplicitLocOpBuilder &builder;
  ConstantPool &constants;
  Lanes lanes;
  Group group;
  VectorPhilox philox;
  std::optional<Lanes> wideLanes;
  std::optional<VectorPhilox> widePhilox;
  /// Those whose blocks the lanes may need at different times.
  SmallVector<BlockFamily, 0> outOfPhase;
};

struct VectorizePass : kybos::ir::impl::VectorizeBase<VectorizePass> {
  using Base::Base;
  void runOnOperation() override;
};

} // namespace

void Entry::planDraws(Vectorizer &body) {
  for (BlockFamily &family : findBlockFamilies(kernel))
    if (llvm::any_of(family.sites, [&](BlockSite &site) {
          return body.values.isVarying(site.block.getBlock());
        }))
      body.ahead.add(outOfPhase.emplace_back(family), nullptr);
    else if (widePhilox)
      body.ahead.add(family, &*widePhilox);
}

void Entry::runRefilled(Vectorizer &inStep, Expr first,
                        OpBuilder::InsertPoint setUp) {
  SteppedKernel stepped(kernel, inStep.uneven);
  func::FuncOp function = *stepped.function;
  Vectorizer body = vectorizerFor(function, findVaryingValues(function));
  body.shortLoops = findShortLoops(function);
  body.use = inStep.use;
  body.stepped = &stepped;
  body.accesses.pendingAdds.append(inStep.accesses.pendingAdds);
  body.uneven.insert_range(stepped.pausable.keys());

  for (Value slot : kernel.getArguments().drop_front())
    body.values.set(stepped.copies.lookup(slot), inStep.values.get(slot));
  DenseSet<Value> shared;
  for (Value local : kernel.getOps<memref::AllocaOp>()) {
    body.values.set(stepped.copies.lookup(local), inStep.values.get(local));
    shared.insert(stepped.copies.lookup(local));
  }
  {
    OpBuilder::InsertionGuard guard(builder);
    builder.restoreInsertionPoint(setUp);
    for (auto local : function.getOps<memref::AllocaOp>())
      if (local.getResult() == stepped.step)
        body.accesses.allocate(local);
      else if (!shared.contains(local))
        body.accesses.allocateVariable(local);
    for (const BlockFamily &family : outOfPhase)
      body.ahead.add(family.copied(stepped.copies), nullptr);
  }

  Expr zero = intConstant(builder, 64, 0);
  auto step = [&](int32_t number) {
    return lanes.splat(intConstant(builder, 32, number));
  };
  body.accesses.storeLocal(step(SteppedKernel::done), stepped.step, zero);
  body.use->leavePausable();
  group.refill(first, [&](Expr items, Expr fresh) {
    Expr current = body.accesses.loadLocal(stepped.step, zero);
    body.accesses.storeLocal(
        select(lanes.members(fresh, 32), step(SteppedKernel::start), current),
        stepped.step, zero);
    body.values.set(function.getArgument(0), items);
    body.ahead.forget(fresh);
    body.lowerRegion(function.getBody());
    return lanes.where(equal(body.accesses.loadLocal(stepped.step, zero),
                             step(SteppedKernel::done)));
  });
}

/// Whether a block is drawn in a loop, or else the kernel has no loop.
static bool isMostlyBlocks(func::FuncOp kernel) {
  bool hasLoop = false, hasBlock = false, hasBlockInLoop = false;
  kernel.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isRareBranch(op))
      return WalkResult::skip();
    if (auto loop = dyn_cast<scf::WhileOp>(op))
      hasLoop |= isSourceLoop(loop);
    if (makesABlock(op)) {
      auto loop = op->getParentOfType<scf::WhileOp>();
      hasBlock = true;
      hasBlockInLoop |= loop && isSourceLoop(loop);
    }
    return WalkResult::advance();
  });
  return hasLoop ? hasBlockInLoop : hasBlock;
}

void Entry::build() {
  DenseSet<Value> varying =
      lanes.width == 1 ? DenseSet<Value>() : findVaryingValues(kernel);
  Loops uneven = findUnevenLoops(kernel, varying);
  Vectorizer body = vectorizerFor(kernel, std::move(varying));
  body.shortLoops = findShortLoops(kernel);
  for (auto [number, slot] :
       llvm::enumerate(kernel.getArguments().drop_front()))
    body.values.set(slot, group.loadSlot(number, slot.getType()));
  for (auto local : kernel.getOps<memref::AllocaOp>())
    body.accesses.allocate(local);
  // Memory should go on arriving while the runtime drains a tally's journal.
  kernel.walk([&](JournalAddOp) { body.accesses.readAhead = 2048; });
  kernel.walk([&](SharedDigitOp) {
    if (!body.sharedDigits)
      body.sharedDigits.emplace(lanes, philox);
  });
  for (Type element : {builder.getI32Type(), builder.getI64Type()})
    if (PendingAdds::suits(kernel, element))
      body.accesses.pendingAdds.emplace_back(builder, element);
  planDraws(body);
  if (lanes.width > 1)
    body.columns.emplace(lanes, body.values, group);
  std::optional<LaneUse> use;
  if (!uneven.empty()) {
    body.use = &use.emplace(lanes, kernel);
    body.uneven = std::move(uneven);
  }

  Expr left = group.forEachVector([&](Expr first) {
    body.values.setItem(kernel.getArgument(0), first);
    body.ahead.forget(lanes.all());
    body.lowerRegion(kernel.getBody());
    return use ? use->endVector() : intConstant(builder, 1, 0);
  });
  if (use) {
    Operation *vectors = left.value().getDefiningOp();
    when(group.hasItemsFrom(left), [&] {
      runRefilled(body, left, {vectors->getBlock(), vectors->getIterator()});
    });
  }
  for (const PendingAdds &pending : body.accesses.pendingAdds)
    pending.payAll();
  Operation *function = func::ReturnOp::create(builder)->getParentOp();
  if (lanes.usesSigns())
    expandGathers(function, lanes);
  SmallVector<StringRef> wishes;
  // Short of registers, LLVM's scheduler finishes one register's part of a
  // vector before it starts the next. That saves spills, but leaves the
  // processor waiting on chains as long as a block's and its normals'.
  if (lanes.registerBits == 256 && isMostlyBlocks(kernel))
    wishes.push_back(keepsOrderAttrName);
  if (lanes.width == 1 && widePhilox)
    wishes.push_back(hasOneLaneAttrName);
  if (!wishes.empty())
    function->setAttr("passthrough", builder.getStrArrayAttr(wishes));
}

/// A vector's local arrays are on the stack, which may be as small as 2 MiB.
static unsigned fitWidth(func::FuncOp kernel, unsigned width) {
  int64_t bytes = countLocalBytes(kernel);
  while (width > 1 && bytes * width > maxLocalBytes)
    width = width == 4 ? 1 : width / 2;
  return width;
}

static LogicalResult checkPortable(func::FuncOp kernel) {
  WalkResult walk = kernel.getBody().walk([](Operation *op) {
    if (isa<arith::ArithDialect>(op->getDialect()) ||
        isa<math::SqrtOp, scf::IfOp, scf::WhileOp, scf::YieldOp,
            scf::ConditionOp, memref::AllocaOp, memref::LoadOp, memref::StoreOp,
            memref::AtomicRMWOp, CheckOp, PhiloxOp, SharedDigitOp, LookupOp,
            PositionOp, StoreRunOp, JournalWriteOp, JournalAddOp,
            func::ReturnOp>(op))
      return WalkResult::advance();
    return WalkResult(op->emitOpError("must first go through kybos-portable"));
  });
  return failure(walk.wasInterrupted());
}

void VectorizePass::runOnOperation() {
  ModuleOp module = getOperation();
  auto isAllowed = [](unsigned lanes) {
    return llvm::isPowerOf2_32(lanes) && lanes != 2 &&
           lanes <= kybos::abi::widestVector;
  };
  if (!isAllowed(width) || !isAllowed(drawWidth)) {
    module.emitError("the width must be 1, or a power of two from 4 to ")
        << kybos::abi::widestVector;
    return signalPassFailure();
  }
  ConstantPool constants(module);
  for (auto kernel : llvm::to_vector(module.getOps<func::FuncOp>())) {
    if (!kernel->hasAttr(entryAttrName) || kernel.isExternal())
      continue;
    if (failed(checkPortable(kernel)) ||
        failed(checkAtomics(kernel, cpuAtomics)))
      return signalPassFailure();
    ImplicitLocOpBuilder builder(kernel.getLoc(), kernel);
    auto function =
        func::FuncOp::create(builder, kernel.getName(),
                             builder.getFunctionType(pointerType(builder), {}));
    builder.setInsertionPointToStart(function.addEntryBlock());
    VectorizeOptions options{fitWidth(kernel, width), hasMaskRegisters,
                             multipliesEvenLanes, drawWidth, registerBits};
    dropNeedlessChecks(kernel, options.width == 1);
    if (options.width == 1 && drawWidth > 1)
      addUncheckedLoops(kernel);
    sinkIntoRareBranches(kernel);
    Entry(kernel, builder, function.getArgument(0), constants, options).build();
    kernel.erase();
  }
}
