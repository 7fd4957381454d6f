#include "kybos/Transforms/Arrays.h"
#include "kybos/Transforms/Canonicalizer.h"
#include "kybos/Transforms/Passes.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Pass/PassManager.h"

namespace kybos::ir {
#define GEN_PASS_DEF_PROMOTELOCALS
#include "kybos/Transforms/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

/// Larger arrays would not stay in registers anyway.
static constexpr int64_t maxElements = 64;

static std::optional<int64_t> findElement(Operation *user, int64_t size) {
  if (!isa<memref::LoadOp, memref::StoreOp>(user))
    return std::nullopt;
  std::optional<int64_t> element =
      getConstantIntValue(getAccessIndices(user).front());
  return element >= 0 && element < size ? element : std::nullopt;
}

namespace {

/// Walks a kernel in order, knowing the value that each element has there.
class Promoter {
public:
  explicit Promoter(func::FuncOp kernel) : rewriter(kernel.getContext()) {}

  void add(memref::AllocaOp local);
  /// Says whether there was anything to promote.
  bool run(Block &body);

private:
  using Elements = llvm::SmallSetVector<size_t, 8>;

  void promote(Block &block);
  void promote(scf::IfOp choice, const Elements &changed);
  void promote(scf::WhileOp loop, const Elements &changed);
  void promoteAndYield(Block &block, const Elements &changed,
                       ValueRange entering);
  Operation *widen(Operation *op, ValueRange operands, ValueRange results);
  SmallVector<Value> read(const Elements &elements) const;
  void write(const Elements &elements, ValueRange values);

  IRRewriter rewriter;
  SmallVector<Operation *> locals;
  SmallVector<Value> current;
  DenseMap<Operation *, size_t> elementOf;
  /// The elements that are stored inside each branch and loop that has an
  /// access.
  DenseMap<Operation *, Elements> storedIn;
};

struct PromoteLocalsPass
    : kybos::ir::impl::PromoteLocalsBase<PromoteLocalsPass> {
  void runOnOperation() override;
};

} // namespace

void Promoter::add(memref::AllocaOp local) {
  MemRefType type = local.getType();
  if (type.getRank() != 1 || !type.hasStaticShape() ||
      type.getNumElements() > maxElements)
    return;
  auto isReachable = [&](Operation *user) {
    for (Operation *op = user->getParentOp(); op != local->getParentOp();
         op = op->getParentOp())
      if (!isa<scf::IfOp, scf::WhileOp>(op))
        return false;
    return findElement(user, type.getNumElements()).has_value();
  };
  if (!llvm::all_of(local->getUsers(), isReachable))
    return;

  for (Operation *user : local->getUsers()) {
    size_t element = current.size() + *findElement(user, type.getNumElements());
    elementOf[user] = element;
    for (Operation *op = user->getParentOp(); op != local->getParentOp();
         op = op->getParentOp())
      if (Elements &stored = storedIn[op]; isa<memref::StoreOp>(user))
        stored.insert(element);
  }
  rewriter.setInsertionPoint(local);
  current.append(
      type.getNumElements(),
      arith::ConstantOp::create(rewriter, local.getLoc(),
                                rewriter.getZeroAttr(type.getElementType())));
  locals.push_back(local);
}

SmallVector<Value> Promoter::read(const Elements &elements) const {
  return llvm::map_to_vector(elements,
                             [&](size_t element) { return current[element]; });
}

/// Takes the last of the values.
void Promoter::write(const Elements &elements, ValueRange values) {
  for (auto [element, value] :
       llvm::zip(elements, values.take_back(elements.size())))
    current[element] = value;
}

/// Replaces an op by one with these operands too, and with results like these.
Operation *Promoter::widen(Operation *op, ValueRange operands,
                           ValueRange results) {
  OperationState state(op->getLoc(), op->getName(), op->getOperands(),
                       op->getResultTypes(), op->getAttrs());
  state.addOperands(operands);
  state.addTypes(llvm::to_vector(results.getTypes()));
  for (Region &region : op->getRegions())
    state.addRegion()->takeBody(region);
  rewriter.setInsertionPoint(op);
  Operation *wider = rewriter.create(state);
  rewriter.replaceOp(op, wider->getResults().take_front(op->getNumResults()));
  return wider;
}

void Promoter::promoteAndYield(Block &block, const Elements &changed,
                               ValueRange entering) {
  write(changed, entering);
  promote(block);
  Operation *end = block.getTerminator();
  end->insertOperands(end->getNumOperands(), read(changed));
}

void Promoter::promote(scf::IfOp choice, const Elements &changed) {
  SmallVector<Value> entering = read(changed);
  scf::IfOp::ensureTerminator(choice.getElseRegion(), rewriter,
                              choice.getLoc());
  for (Region &side : choice->getRegions())
    promoteAndYield(side.front(), changed, entering);
  write(changed, widen(choice, {}, entering)->getResults());
}

void Promoter::promote(scf::WhileOp loop, const Elements &changed) {
  SmallVector<Value> entering = read(changed);
  for (Region &phase : loop->getRegions()) {
    for (Value value : entering)
      phase.addArgument(value.getType(), loop.getLoc());
    promoteAndYield(phase.front(), changed, phase.getArguments());
  }
  write(changed, widen(loop, entering, entering)->getResults());
}

void Promoter::promote(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (auto access = elementOf.find(&op); access != elementOf.end()) {
      if (auto store = dyn_cast<memref::StoreOp>(op))
        current[access->second] = store.getValue();
      else
        op.getResult(0).replaceAllUsesWith(current[access->second]);
      // A new op may get its address.
      elementOf.erase(access);
      op.erase();
    } else if (auto nested = storedIn.find(&op); nested != storedIn.end()) {
      Elements changed = std::move(nested->second);
      storedIn.erase(nested);
      if (auto choice = dyn_cast<scf::IfOp>(op))
        promote(choice, changed);
      else
        promote(cast<scf::WhileOp>(op), changed);
    }
  }
}

/// The values that an operand of a branch or a loop is handed on to, if that is
/// all that is done with it.
static SmallVector<Value, 2> findReceivers(OpOperand &use) {
  Operation *user = use.getOwner(), *parent = user->getParentOp();
  unsigned place = use.getOperandNumber();
  if (auto loop = dyn_cast<scf::WhileOp>(user))
    return {loop.getBeforeArguments()[place]};
  if (auto loop = dyn_cast<scf::WhileOp>(parent)) {
    if (isa<scf::YieldOp>(user))
      return {loop.getBeforeArguments()[place]};
    if (isa<scf::ConditionOp>(user) && place > 0)
      return {loop.getAfterArguments()[place - 1], loop.getResult(place - 1)};
  }
  if (isa<scf::IfOp>(parent) && isa<scf::YieldOp>(user))
    return {parent->getResult(place)};
  return {};
}

/// A temporary's last value would go round every loop that holds it, unread.
/// Canonicalization looks at one loop at a time, but does drop a constant.
static void cutUnreadValues(func::FuncOp kernel) {
  llvm::SetVector<Value> read;
  DenseMap<Value, SmallVector<Value>> senders;
  SmallVector<OpOperand *> handovers;
  kernel.walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands()) {
      SmallVector<Value, 2> receivers = findReceivers(use);
      for (Value receiver : receivers)
        senders[receiver].push_back(use.get());
      if (receivers.empty() || !use.get().getType().isIntOrFloat())
        read.insert(use.get());
      else
        handovers.push_back(&use);
    }
  });
  for (size_t i = 0; i < read.size(); ++i)
    read.insert_range(senders.lookup(read[i]));

  auto builder = OpBuilder::atBlockBegin(&kernel.getBody().front());
  for (OpOperand *use : handovers)
    if (llvm::none_of(findReceivers(*use),
                      [&](Value value) { return read.contains(value); }))
      use->set(arith::ConstantOp::create(
          builder, kernel.getLoc(), builder.getZeroAttr(use->get().getType())));
}

bool Promoter::run(Block &body) {
  if (locals.empty())
    return false;
  promote(body);
  for (Operation *local : locals)
    local->erase();
  return true;
}

static bool promoteLocals(ModuleOp module) {
  bool hasPromoted = false;
  for (auto kernel : module.getOps<func::FuncOp>()) {
    if (!kernel->hasAttr(entryAttrName) || kernel.isExternal())
      continue;
    Promoter promoter(kernel);
    for (auto local : kernel.getOps<memref::AllocaOp>())
      promoter.add(local);
    if (promoter.run(kernel.getBody().front())) {
      cutUnreadValues(kernel);
      hasPromoted = true;
    }
  }
  return hasPromoted;
}

void PromoteLocalsPass::runOnOperation() {
  OpPassManager folding(ModuleOp::getOperationName());
  folding.addPass(createSoundCanonicalizer());
  // An element of one array may be the index into another.
  while (promoteLocals(getOperation()))
    if (failed(runPipeline(folding, getOperation())))
      return signalPassFailure();
}
