#include "SharedFrame.h"
#include "kybos/Target/LLVM/Memory.h"
#include "kybos/Target/Passes.h"

namespace kybos::ir {
#define GEN_PASS_DEF_SPLITFUNCTIONS
#include "kybos/Target/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

namespace {

/// Of the ops that have regions.
using Costs = DenseMap<Operation *, int64_t>;

/// Adds up what consecutive ops cost LLVM.
class Meter {
public:
  void add(Operation &op, const Costs &costs) {
    if (op.getNumRegions() != 0) {
      total += costs.at(&op);
      straight = 0;
      constants.clear();
    } else if (!isRepeatable(&op)) {
      total += 1 + straight++ / opsPerUnit;
    } else if (auto constant = dyn_cast<arith::ConstantOp>(op);
               constant && isa<VectorType>(constant.getType()) &&
               constants.insert(constant.getValue()).second) {
      total += static_cast<int64_t>(constants.size()) / constantsPerUnit;
    }
  }

  int64_t total = 0;

private:
  // A basic block takes time for each pair of its ops, and far more for each
  // pair of its constants, which compete for registers.
  static constexpr int64_t opsPerUnit = 400;
  static constexpr int64_t constantsPerUnit = 4;
  int64_t straight = 0;
  DenseSet<Attribute> constants;
};

Costs measure(func::FuncOp function) {
  Costs costs;
  function.getBody().walk([&](Operation *op) {
    if (op->getNumRegions() == 0)
      return;
    int64_t cost = 1 + op->getNumOperands() + op->getNumResults();
    for (Region &region : op->getRegions()) {
      Meter meter;
      for (Operation &inner : region.getOps())
        meter.add(inner, costs);
      cost += meter.total;
    }
    costs[op] = cost;
  });
  return costs;
}

/// The branches and loops that are past the limit stay in the function, as its
/// skeleton. All else in its loops moves to parts.
class Splitter {
public:
  Splitter(func::FuncOp function, Costs costs, int64_t limit)
      : function(function), costs(std::move(costs)), limit(limit),
        frame(function) {}

  void run() {
    SmallVector<Operation *> outermost;
    function.walk<WalkOrder::PreOrder>([&](scf::WhileOp loop) {
      if (isHuge(loop))
        outermost.push_back(loop);
      return WalkResult::skip();
    });
    for (Operation *loop : outermost)
      split(loop);
    frame.connect();
  }

private:
  bool isHuge(Operation *op) const {
    return isa<scf::IfOp, scf::WhileOp>(op) && costs.lookup(op) > limit;
  }

  SmallVector<Value> addSlots(TypeRange types, Operation *first) {
    return llvm::map_to_vector(
        types, [&](Type type) { return frame.addSlot(type, first); });
  }

  /// Stores an op's last operands just before it, and drops them.
  static void storeOperands(Operation *op, ArrayRef<Value> slots) {
    ImplicitLocOpBuilder builder(op->getLoc(), op);
    unsigned kept = op->getNumOperands() - slots.size();
    for (auto [value, slot] :
         llvm::zip_equal(op->getOperands().drop_front(kept), slots))
      storeTo({builder, value}, slot);
    op->eraseOperands(kept, slots.size());
  }

  /// Each use gets a load, outside any loop that stays whole.
  void loadInstead(ValueRange values, ArrayRef<Value> slots) const {
    for (auto [value, slot] : llvm::zip_equal(values, slots))
      for (OpOperand &use : llvm::make_early_inc_range(value.getUses())) {
        Operation *place = use.getOwner();
        while (place->getBlock() != value.getParentBlock() &&
               !isHuge(place->getParentOp()))
          place = place->getParentOp();
        ImplicitLocOpBuilder builder(place->getLoc(), place);
        use.set(loadFrom(builder, value.getType(), slot));
      }
  }

  /// Gives a copy of a branch or a loop that has no results and carries
  /// nothing, since its values are in the frame.
  Operation *moveValuesToFrame(Operation *op) {
    SmallVector<Value> results = addSlots(op->getResultTypes(), op);
    if (auto loop = dyn_cast<scf::WhileOp>(op)) {
      SmallVector<Value> carried = addSlots(op->getOperandTypes(), op);
      storeOperands(loop, carried);
      storeOperands(loop.getConditionOp(), results);
      storeOperands(loop.getYieldOp(), carried);
      loadInstead(loop.getBeforeArguments(), carried);
      loadInstead(loop.getAfterArguments(), results);
      for (Block *body : {loop.getBeforeBody(), loop.getAfterBody()})
        body->eraseArguments(0, body->getNumArguments());
    } else {
      for (Region &side : op->getRegions())
        if (!side.empty())
          storeOperands(side.front().getTerminator(), results);
    }
    loadInstead(op->getResults(), results);

    OperationState state(op->getLoc(), op->getName(), op->getOperands(), {},
                         op->getAttrs());
    for (Region &region : op->getRegions())
      state.addRegion()->takeBody(region);
    Operation *bare = OpBuilder(op).create(state);
    int64_t cost = costs.at(op);
    costs.erase(op);
    costs[bare] = cost;
    op->erase();
    return bare;
  }

  void split(Operation *outermost) {
    SmallVector<Operation *> skeleton{outermost};
    for (size_t i = 0; i < skeleton.size(); ++i) {
      skeleton[i] = moveValuesToFrame(skeleton[i]);
      for (Region &region : skeleton[i]->getRegions())
        for (Operation &op : region.getOps())
          if (isHuge(&op))
            skeleton.push_back(&op);
    }
    for (Operation *op : skeleton)
      for (Region &region : op->getRegions())
        for (Block &block : region)
          cut(block);
  }

  void cut(Block &block) {
    // A call costs about as much as this many ops, and shorter code stays.
    int64_t least = limit / 200, most = limit / 2;
    SmallVector<Operation *> run;
    Meter meter;
    auto endRun = [&] {
      if (meter.total > least)
        frame.addPart(run);
      run.clear();
      meter = {};
    };
    for (Operation &op : llvm::make_early_inc_range(block)) {
      if (isHuge(&op) || op.hasTrait<OpTrait::IsTerminator>()) {
        endRun();
      } else if (!isa<LLVM::AllocaOp>(op)) {
        if (meter.total > most)
          endRun();
        run.push_back(&op);
        meter.add(op, costs);
      }
    }
  }

  func::FuncOp function;
  Costs costs;
  int64_t limit;
  SharedFrame frame;
};

struct SplitFunctionsPass
    : kybos::ir::impl::SplitFunctionsBase<SplitFunctionsPass> {
  using Base::Base;

  void runOnOperation() override {
    for (auto function :
         llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      Costs costs = measure(function);
      if (llvm::any_of(costs, [&](auto entry) {
            return isa<scf::WhileOp>(entry.first) && entry.second > limit;
          }))
        Splitter(function, std::move(costs), limit).run();
    }
  }
};

} // namespace
