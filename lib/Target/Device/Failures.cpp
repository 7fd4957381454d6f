#include "Failures.h"

#include "kybos/Library/Effects.h"
#include "kybos/Runtime/DeviceAbi.h"
#include "kybos/Target/FailureSites.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace kybos::ir {

static constexpr int32_t noSite = std::numeric_limits<int32_t>::max();
static constexpr size_t maxDetails = abi::Failure().details.size();

Failures::Failures(ImplicitLocOpBuilder &builder)
    : builder(builder), site(FlatMemory::local(builder, 32, 1)),
      details(FlatMemory::local(builder, 64, maxDetails)) {
  site.store(index(0), intConstant(builder, 32, noSite));
  for (size_t number = 0; number < maxDetails; ++number)
    details.store(index(number), intConstant(builder, 64, 0));
}

Expr Failures::isAlive() const { return equal(site.load(index(0)), noSite); }

void Failures::lower(CheckOp check) {
  Expr fails = ~Expr(builder, check.getCondition());
  when(fails & isAlive(), [&] {
    site.store(index(0), intConstant(builder, 32, getFailureSite(check)));
    for (auto [number, detail] : llvm::enumerate(check.getDetails()))
      details.store(index(number), {builder, detail});
  });
  detailCount = std::max(detailCount, check.getDetails().size());
  check.erase();
}

static bool writesArgument(Operation *op) {
  auto store = dyn_cast<memref::StoreOp>(op);
  return store ? isa<BlockArgument>(store.getMemref())
               : isa<memref::AtomicRMWOp, JournalWriteOp, JournalAddOp>(op);
}

/// A failed item may go on computing, as no operand makes a portable op trap.
void Failures::lowerChecks(Operation *op, bool &mayHaveFailed) {
  builder.setLoc(op->getLoc());
  builder.setInsertionPoint(op);
  if (auto check = dyn_cast<CheckOp>(op)) {
    mayHaveFailed = true;
    return lower(check);
  }
  if (mayHaveFailed && writesArgument(op)) {
    auto guard =
        scf::IfOp::create(builder, isAlive().value(), /*withElseRegion=*/false);
    return op->moveBefore(guard.thenYield());
  }
  if (auto exit = dyn_cast<scf::ConditionOp>(op); exit && mayHaveFailed)
    return exit.getConditionMutable().set(Expr(builder, exit.getCondition()) &
                                          isAlive());

  mayHaveFailed |= isa<scf::WhileOp>(op) && holdsCheck.contains(op);
  for (Region &region : op->getRegions())
    for (Block &block : region)
      for (Operation &inner : llvm::make_early_inc_range(block))
        lowerChecks(&inner, mayHaveFailed);
}

void Failures::lowerChecks(Block &body) {
  body.walk([&](CheckOp check) {
    Operation *parent = check->getParentOp();
    while (parent && holdsCheck.insert(parent).second)
      parent = parent->getParentOp();
  });
  OpBuilder::InsertionGuard guard(builder);
  Location loc = builder.getLoc();
  bool mayHaveFailed = false;
  for (Operation &op : llvm::make_early_inc_range(body))
    lowerChecks(&op, mayHaveFailed);
  builder.setLoc(loc);
}

void Failures::guardLoops(Expr count) {
  // A count has 24 bits, so this loop has two steps, but no compiler can tell.
  // Once the device has run out of iterations, no loop starts a second one.
  Exprs end = repeatWhile(
      {count | (1 << 16), intConstant(builder, 32, 0)},
      [](ArrayRef<Expr> state) { return notEqual(state[0], 0); },
      [](ArrayRef<Expr> state) { return Exprs{state[0] >> 16, state[1] + 1}; });
  when(notEqual(end[1], 2), [&] {
    site.store(index(0), intConstant(builder, 32, abi::loopLimitSite));
  });
}

void Failures::report(FlatMemory memory, Expr workItem, const Turn &turn) {
  when(~isAlive(), [&] {
    Expr rank = (abi::maxDispatchItems - workItem) << 8;
    size_t word = 0;
    auto offer = [&](Expr value, unsigned byte) {
      Expr bits = resizeUnsigned(value >> 8 * byte, 32) & 0xFF;
      return memory.atomically(arith::AtomicRMWKind::maxu, index(word++),
                               rank | bits);
    };
    Expr number = site.load(index(0));
    // An item that has already lost spares the other words its atomics.
    when(unsignedLess(offer(number, 0), rank), [&] {
      turn.fail();
      for (unsigned byte = 1; byte < sizeof(int32_t); ++byte)
        offer(number, byte);
      for (size_t i = 0; i < detailCount; ++i) {
        Expr detail = details.load(index(i));
        for (unsigned byte = 0; byte < sizeof(int64_t); ++byte)
          offer(detail, byte);
      }
    });
  });
}

} // namespace kybos::ir
