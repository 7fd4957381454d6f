#include "Failures.h"
#include "kybos/Library/Effects.h"
#include "kybos/Runtime/DeviceAbi.h"
#include "kybos/Target/Device/Passes.h"
#include "kybos/Target/LLVM/Memory.h"

namespace kybos::ir {
#define GEN_PASS_DEF_BUILDDEVICEENTRY
#include "kybos/Target/Device/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

template <typename Op>
static bool holds(Block &body) {
  return body.walk([](Op) { return WalkResult::interrupt(); }).wasInterrupted();
}

static void buildEntry(func::FuncOp kernel, bool guardsLoops) {
  Block &body = kernel.front();
  body.getTerminator()->erase();
  ImplicitLocOpBuilder builder(kernel.getLoc(), kernel.getContext());
  Block *entry = builder.createBlock(&body);
  auto addArgument = [&](Type type) {
    return Expr(builder, entry->addArgument(type, kernel.getLoc()));
  };
  Expr workItem = addArgument(builder.getI32Type());
  FlatMemory report(addArgument(FlatMemory::type(builder, 32)));
  addArgument(FlatMemory::type(builder, 32)); // The tables.
  Expr first = addArgument(builder.getI64Type());
  Expr countAndTurn = addArgument(builder.getI64Type());
  Turn turn(report, countAndTurn);
  Expr count = resizeUnsigned(countAndTurn, 32);
  Expr end = select(turn.isCalledOff(), count.like(0), count);

  for (auto local : llvm::make_early_inc_range(body.getOps<memref::AllocaOp>()))
    local->moveBefore(entry, entry->end());
  body.getArgument(0).replaceAllUsesWith(first + resizeUnsigned(workItem, 64));
  for (BlockArgument slot : body.getArguments().drop_front()) {
    Type type = slot.getType();
    slot.replaceAllUsesWith(
        isa<MemRefType>(type)
            ? addArgument(type)
            : fromSlot(addArgument(builder.getI64Type()), type));
  }

  bool hasGuard = guardsLoops && holds<scf::WhileOp>(body);
  std::optional<Failures> failures;
  if (hasGuard || holds<CheckOp>(body)) {
    failures.emplace(builder);
    failures->lowerChecks(body);
  }
  when(unsignedLess(workItem, end), [&] {
    Block *inside = builder.getInsertionBlock();
    inside->getOperations().splice(inside->end(), body.getOperations());
    if (hasGuard)
      failures->guardLoops(resizeUnsigned(count, 64));
    if (failures)
      failures->report(report, workItem, turn);
  });
  func::ReturnOp::create(builder);

  body.erase();
  kernel.setType(builder.getFunctionType(entry->getArgumentTypes(), {}));
}

namespace {
struct BuildDeviceEntryPass
    : kybos::ir::impl::BuildDeviceEntryBase<BuildDeviceEntryPass> {
  using Base::Base;

  void runOnOperation() override {
    auto functions = llvm::make_filter_range(
        getOperation().getOps<func::FuncOp>(), [](func::FuncOp function) {
          return !function->hasAttr(tilesAttrName) && !function.isExternal();
        });
    if (!llvm::hasSingleElement(functions) ||
        !(*functions.begin())->hasAttr(entryAttrName)) {
      getOperation().emitError("a device's module holds one flattened kernel");
      return signalPassFailure();
    }
    func::FuncOp kernel = *functions.begin();
    buildEntry(kernel, guardsLoops);
    kernel.setName(StringRef(kybos::abi::kernelEntry));
  }
};
} // namespace
