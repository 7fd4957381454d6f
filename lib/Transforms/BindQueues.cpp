#include "kybos/Runtime/Error.h"
#include "kybos/Runtime/Selector.h"
#include "kybos/Transforms/Passes.h"

#include <set>

namespace kybos::ir {
#define GEN_PASS_DEF_BINDQUEUES
#include "kybos/Transforms/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

/// The backend of a queue or device, if a selector fixes it.
static std::optional<kybos::Backend> findBackend(Value handle) {
  Operation *source = handle ? handle.getDefiningOp() : nullptr;
  if (auto create = dyn_cast_or_null<QueueCreateOp>(source))
    return findBackend(create.getDevice());
  if (auto current = dyn_cast_or_null<QueueCurrentOp>(source))
    if (auto context = current->getParentOfType<ContextOp>())
      return findBackend(context.getTarget());
  if (auto select = dyn_cast_or_null<DeviceSelectOp>(source)) {
    try {
      return kybos::Selector::parse(select.getSelector()).fixedBackend();
    } catch (const kybos::ValueError &) {
      // kybos-check-support reports it.
      return std::nullopt;
    }
  }
  return std::nullopt;
}

static void bindToContexts(ModuleOp module) {
  DenseMap<Operation *, Value> queues;
  module.walk([&](QueuedOpInterface work) {
    auto context = work->getParentOfType<ContextOp>();
    if (!context || !work.getQueueMutable().empty())
      return;
    Value &queue = queues[context];
    if (!queue) {
      auto builder = OpBuilder::atBlockBegin(context.getBody());
      queue = QueueCurrentOp::create(builder, context.getLoc());
    }
    work.getQueueMutable().assign(queue);
  });
}

static void recordBackends(ModuleOp module) {
  llvm::StringMap<std::set<std::optional<kybos::Backend>>> uses;
  module.walk([&](Operation *op) {
    if (auto launch = dyn_cast<LaunchOpInterface>(op))
      uses[launch.getKernelAttr().getValue()].insert(
          findBackend(launch.getQueue()));
    else if (auto fill = dyn_cast<FillOp>(op))
      uses[getFillKernelName(fill)].insert(findBackend(fill.getQueue()));
    else if (auto product = dyn_cast<MatmulOp>(op))
      uses[getMatmulKernelName(product)].insert(
          findBackend(product.getQueue()));
  });
  for (auto kernel : module.getOps<KernelOp>()) {
    const auto &backends = uses[kernel.getName()];
    if (backends.empty() || backends.contains(std::nullopt))
      continue;
    SmallVector<StringRef> names;
    for (std::optional<kybos::Backend> backend : backends)
      names.push_back(kybos::toString(*backend));
    kernel.setBackendsAttr(Builder(module).getStrArrayAttr(names));
  }
}

namespace {
struct BindQueuesPass : kybos::ir::impl::BindQueuesBase<BindQueuesPass> {
  void runOnOperation() override {
    bindToContexts(getOperation());
    recordBackends(getOperation());
  }
};
} // namespace
