#include "kybos/Transforms/Passes.h"

#include "mlir/IR/IRMapping.h"

namespace kybos::ir {
#define GEN_PASS_DEF_INLINEHELPERS
#include "kybos/Transforms/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

static constexpr size_t maxOps = 1'000'000;
static constexpr size_t maxCallDepth = 128;

namespace {

class Inliner {
public:
  explicit Inliner(ModuleOp module) : symbols(module) {}

  /// Leaves the function with no calls in it.
  LogicalResult flatten(Operation *function);

private:
  LogicalResult inlineCall(func::CallOp call, size_t &callerSize);

  SymbolTable symbols;
  llvm::SetVector<Operation *> callers;
  DenseMap<Operation *, size_t> flatSizes;
};

struct InlineHelpersPass
    : kybos::ir::impl::InlineHelpersBase<InlineHelpersPass> {
  void runOnOperation() override {
    Inliner inliner(getOperation());
    SmallVector<Operation *> helpers;
    for (auto function : getOperation().getOps<FunctionOpInterface>()) {
      if (isa<func::FuncOp>(function) && function.getName() != mainName)
        helpers.push_back(function);
      else if (failed(inliner.flatten(function)))
        return signalPassFailure();
    }
    for (Operation *helper : helpers)
      helper->erase();
  }
};

} // namespace

LogicalResult Inliner::flatten(Operation *function) {
  if (flatSizes.contains(function))
    return success();
  StringRef name = SymbolTable::getSymbolName(function).getValue();
  if (function->getRegion(0).empty())
    return function->emitError("@")
           << name << " has no body, and Kybos links no library, whose bits "
           << "could vary; define it, or use the op of that name in 'math'";
  if (!function->getRegion(0).hasOneBlock())
    return function->emitError("@")
           << name << " has several blocks; run --kybos-import-control-flow "
           << "first";
  size_t size = 0;
  SmallVector<func::CallOp> calls;
  WalkResult walk = function->walk([&](Operation *op) -> WalkResult {
    ++size;
    if (auto call = dyn_cast<func::CallOp>(op))
      calls.push_back(call);
    if (auto pointer = dyn_cast<func::ConstantOp>(op))
      return op->emitError("a function cannot be a value, as every call is "
                           "inlined; call ")
             << pointer.getValueAttr()
             << " with 'func.call', and choose among calls with 'scf.if'";
    return WalkResult::advance();
  });
  if (walk.wasInterrupted())
    return failure();
  callers.insert(function);
  for (func::CallOp call : calls)
    if (failed(inlineCall(call, size)))
      return failure();
  callers.pop_back();
  flatSizes[function] = size;
  return success();
}

LogicalResult Inliner::inlineCall(func::CallOp call, size_t &callerSize) {
  Operation *callee = symbols.lookup(call.getCallee());
  if (!callee)
    return call.emitError(
        "only a helper of the top-level module can be called");
  if (callers.contains(callee))
    return call.emitError("@")
           << call.getCallee() << " is recursive; write it as a loop";
  if (callers.size() > maxCallDepth)
    return call.emitError("calls nest more than ") << maxCallDepth << " deep";
  if (failed(flatten(callee)))
    return failure();
  callerSize += flatSizes[callee];
  if (callerSize > maxOps)
    return call.emitError("inlining this call gives more than ")
           << maxOps << " ops";

  Block &body = callee->getRegion(0).front();
  IRMapping mapping;
  mapping.map(body.getArguments(), call.getOperands());
  OpBuilder builder(call);
  for (Operation &op : body.without_terminator())
    builder.clone(op, mapping)->walk([&](Operation *copy) {
      copy->setLoc(CallSiteLoc::get(copy->getLoc(), call.getLoc()));
    });
  for (auto [result, returned] :
       llvm::zip(call.getResults(), body.getTerminator()->getOperands()))
    result.replaceAllUsesWith(mapping.lookup(returned));
  call.erase();
  return success();
}
