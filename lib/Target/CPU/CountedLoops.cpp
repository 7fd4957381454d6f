#include "CountedLoops.h"

#include "IndexRanges.h"
#include "Lanes.h"
#include "kybos/Dialect/Dialect.h"
#include "kybos/Library/Expr.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace kybos::ir;

/// The trips between two looks at whether the launch is stopping.
static constexpr int64_t stretch = 1 << 14;

/// With fewer, the test would cost more than the checks.
static constexpr int64_t fewestTrips = 4;

bool kybos::ir::isCounter(Value value, scf::WhileOp loop) {
  auto carried = dyn_cast<BlockArgument>(value);
  if (!carried || carried.getOwner() != loop.getBeforeBody() ||
      !carried.getType().isInteger(64))
    return false;
  auto sum = loop.getYieldOp()
                 .getOperand(carried.getArgNumber())
                 .getDefiningOp<arith::AddIOp>();
  if (!sum || !matchPattern(sum.getRhs(), m_One()))
    return false;
  auto passed = dyn_cast<BlockArgument>(sum.getLhs());
  return passed && passed.getOwner() == loop.getAfterBody() &&
         loop.getConditionOp().getArgs()[passed.getArgNumber()] == carried;
}

arith::CmpIOp kybos::ir::asLess(Value condition) {
  auto test = condition.getDefiningOp<arith::CmpIOp>();
  return test && test.getPredicate() == arith::CmpIPredicate::slt &&
                 test.getLhs().getType().isInteger(64)
             ? test
             : nullptr;
}

/// LLVM vectorises for the case that each unknown stride is 1, and runs scalar
/// code otherwise. That suits only an array's last axis, whose term is added
/// last. It leaves a stride alone if that is a sum.
static void hideRowStrides(PositionOp position) {
  for (Operation *user : position.getPosition().getUsers()) {
    auto term = dyn_cast<arith::MulIOp>(user);
    if (!term || !isa<BlockArgument>(term.getRhs()))
      continue;
    bool isOfRow = llvm::any_of(term->getUsers(), [](Operation *sum) {
      return llvm::any_of(sum->getUsers(), llvm::IsaPred<arith::AddIOp>);
    });
    if (!isOfRow)
      continue;
    ImplicitLocOpBuilder builder(term.getLoc(), term);
    Expr stride(builder, term.getRhs());
    term.getRhsMutable().set(freeze(stride - 1) + 1);
  }
}

namespace {

/// A loop whose first region is only `counter < bound`.
class Unchecker {
public:
  Unchecker(scf::WhileOp loop, arith::CmpIOp test)
      : loop(loop), builder(loop.getLoc(), loop),
        number(cast<BlockArgument>(test.getLhs()).getArgNumber()),
        bound(builder, test.getRhs()) {}

  /// Whether the copy would have no check, and do nothing but compute.
  bool plan();
  bool hasChecks() const { return !checks.empty(); }
  void build();

private:
  bool isInvariant(Value value) const {
    return !loop->isAncestor(value.getParentRegion()->getParentOp());
  }
  bool followsCounter(Operation *op) const;
  bool takeOver(CheckOp check);
  Expr holdAt(Expr counter);
  Exprs forwarded(ArrayRef<Expr> state);
  Exprs runTrip(ArrayRef<Expr> state);
  Exprs runStretches();

  scf::WhileOp loop;
  ImplicitLocOpBuilder builder;
  unsigned number;
  Expr bound;
  Value passedCounter;
  /// The ops, in order, whose results go up or down by 1 in each trip.
  SetVector<Operation *> stepping;
  SmallVector<CheckOp> checks;
};

} // namespace

bool Unchecker::followsCounter(Operation *op) const {
  auto steps = [&](Value value) {
    return value == passedCounter || (value.getType().isInteger(64) &&
                                      stepping.contains(value.getDefiningOp()));
  };
  if (!isa<arith::AddIOp, arith::SubIOp, PositionOp>(op))
    return false;
  Value left = op->getOperand(0), right = op->getOperand(1);
  return (steps(left) && isInvariant(right)) ||
         (steps(right) && isInvariant(left) && !isa<PositionOp>(op));
}

bool Unchecker::takeOver(CheckOp check) {
  checks.push_back(check);
  Value condition = check.getCondition();
  return isInvariant(condition) || stepping.contains(condition.getDefiningOp());
}

bool Unchecker::plan() {
  passedCounter = loop.getYieldOp()
                      .getOperand(number)
                      .getDefiningOp<arith::AddIOp>()
                      .getLhs();
  WalkResult walk = loop.getAfter().walk([&](Operation *op) {
    if (followsCounter(op)) {
      stepping.insert(op);
      return WalkResult::advance();
    }
    auto check = dyn_cast<CheckOp>(op);
    bool isPlain = isa<arith::ArithDialect>(op->getDialect()) ||
                   isa<math::SqrtOp, scf::IfOp, scf::YieldOp, LookupOp,
                       memref::LoadOp, memref::StoreOp>(op);
    return isPlain || (check && takeOver(check)) ? WalkResult::advance()
                                                 : WalkResult::interrupt();
  });
  return !walk.wasInterrupted();
}

/// Whether each index is its own position. If that holds in the first trip and
/// the last, it holds in all.
Expr Unchecker::holdAt(Expr counter) {
  IRMapping values;
  values.map(passedCounter, counter.value());
  Expr holds = intConstant(builder, 1, 1);
  for (Operation *op : stepping) {
    auto position = dyn_cast<PositionOp>(op);
    if (!position) {
      builder.clone(*op, values);
      continue;
    }
    Expr index(builder, values.lookup(position.getIndex()));
    holds = holds & unsignedLess(index, Expr(builder, position.getExtent()));
    values.map(position.getPosition(), index.value());
  }
  return holds;
}

Exprs Unchecker::forwarded(ArrayRef<Expr> state) {
  IRMapping values;
  values.map(loop.getBeforeArguments(), unwrap(state));
  Exprs passed;
  for (Value value : loop.getConditionOp().getArgs())
    passed.emplace_back(builder, values.lookupOrDefault(value));
  return passed;
}

Exprs Unchecker::runTrip(ArrayRef<Expr> state) {
  IRMapping copies;
  copies.map(loop.getAfterArguments(), unwrap(forwarded(state)));
  Value always = intConstant(builder, 1, 1);
  for (Operation &op : loop.getAfterBody()->without_terminator())
    builder.clone(op, copies);
  for (CheckOp check : checks)
    copies.lookup(check.getOperation())->erase();
  for (Operation *op : stepping)
    if (auto position = dyn_cast<PositionOp>(copies.lookup(op))) {
      hideRowStrides(position);
      std::array<Value, 2> known{position.getIndex(), always};
      copies.map(op->getResults(), known);
      position->replaceAllUsesWith(known);
      position.erase();
    }
  Exprs next;
  for (Value value : loop.getYieldOp().getResults())
    next.emplace_back(builder, copies.lookupOrDefault(value));
  return next;
}

Exprs Unchecker::runStretches() {
  return forwarded(repeatWhile(
      wrap(builder, loop.getInits()),
      [&](ArrayRef<Expr> state) { return state[number] < bound; },
      [&](ArrayRef<Expr> state) {
        Expr trips = signedMin(bound - state[number], stretch);
        Exprs first(state);
        first.push_back(trips.like(0));
        Exprs last = repeatWhile(
            first, [&](ArrayRef<Expr> inner) { return inner.back() < trips; },
            [&](ArrayRef<Expr> inner) {
              Exprs next = runTrip(inner.drop_back());
              next.push_back(inner.back() + 1);
              return next;
            });
        last.pop_back();
        return last;
      }));
}

void Unchecker::build() {
  Expr first(builder, loop.getInits()[number]);
  auto test = [&] {
    Expr holds = (first >= 0) & holdAt(first) & holdAt(bound - 1);
    for (CheckOp check : checks)
      if (isInvariant(check.getCondition()))
        holds = holds & Expr(builder, check.getCondition());
    return Exprs{holds};
  };
  Expr isSafe = branch(bound - first >= fewestTrips, test,
                       [&] { return Exprs{intConstant(builder, 1, 0)}; })[0];
  loop.replaceAllUsesWith(unwrap(branch(
      isSafe, [&] { return runStretches(); },
      [&] { return wrap(builder, builder.clone(*loop)->getResults()); })));
  loop.erase();
}

void kybos::ir::addUncheckedLoops(func::FuncOp kernel) {
  Loops shortLoops = findShortLoops(kernel);
  SmallVector<scf::WhileOp> loops;
  kernel.walk([&](scf::WhileOp loop) { loops.push_back(loop); });
  for (scf::WhileOp loop : loops) {
    arith::CmpIOp test = asLess(loop.getConditionOp().getCondition());
    if (!test || !isCounter(test.getLhs(), loop) || !test->hasOneUse() ||
        !llvm::hasNItems(*loop.getBeforeBody(), 2) ||
        test.getRhs().getParentBlock() == loop.getBeforeBody())
      continue;
    Unchecker unchecker(loop, test);
    if (unchecker.plan() &&
        (unchecker.hasChecks() || !shortLoops.contains(loop)))
      unchecker.build();
  }
}
