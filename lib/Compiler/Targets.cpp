#include "Targets.h"

#include "kybos/Compiler/Compiler.h"
#include "kybos/Process/Fork.h"
#include "kybos/Target/CPU/CpuTarget.h"
#include "kybos/Target/Host/HostTarget.h"
#include "kybos/Target/NVVM/NvvmTarget.h"
#include "kybos/Target/SPIRV/SpirvTarget.h"
#include "kybos/Transforms/Arrays.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/StringExtras.h"

#include <mutex>

using namespace kybos;
using namespace kybos::ir;

namespace {

struct Registry {
  Registry() {
    addCpuTargets(targets);
    addNvvmTargets(targets);
    addSpirvTargets(targets);
    addHostTargets(targets);
    addNarrowCpuTargets(narrow);
  }

  std::mutex mutex;
  Targets targets;
  /// Found by name, but listed nowhere.
  Targets narrow;
};

Registry &registry() {
  // Never destroyed: another thread may be compiling as the process exits.
  static Registry &all = *new Registry;
  return all;
}

/// A target from outside, which cannot see this library's MLIR.
class DerivedTarget final : public Target {
public:
  explicit DerivedTarget(TargetDescriptor given)
      : descriptor(std::move(given)), base(findTarget(descriptor.base)) {}

  std::string name() const override { return descriptor.name; }
  std::string options() const override {
    return descriptor.version + " from " + base.name() + " " + base.options();
  }
  bool hasHardwareMath() const override { return base.hasHardwareMath(); }

  void addPasses(mlir::OpPassManager &passes) const override {
    base.addPasses(passes);
  }

  llvm::LogicalResult emit(mlir::ModuleOp module, Code &code,
                           Listing *listing) const override {
    code.target = base.name();
    if (failed(base.emit(module, code, listing)))
      return llvm::failure();
    descriptor.finish(code);
    code.target = name();
    return llvm::success();
  }

  llvm::LogicalResult exportModule(mlir::ModuleOp module, llvm::StringRef,
                                   bool) const override {
    return module.emitError("the code of ")
           << name() << " has no form in MLIR; lower for " << base.name();
  }

private:
  TargetDescriptor descriptor;
  const Target &base;
};

} // namespace

void ir::registerTargetDialects(mlir::DialectRegistry &dialects) {
  dialects.insert<mlir::cf::ControlFlowDialect>();
  registerNvvmDialects(dialects);
  registerSpirvDialects(dialects);
}

std::vector<const Target *> ir::allTargets() {
  std::lock_guard lock(registry().mutex);
  std::vector<const Target *> all;
  for (const auto &target : registry().targets)
    all.push_back(target.get());
  return all;
}

std::vector<std::string> ir::kernelTargetNames() {
  std::vector<std::string> names;
  for (const Target *target : allTargets())
    if (!isHostTarget(target->name()))
      names.push_back(target->name());
  return names;
}

const Target &ir::findTarget(std::string_view name) {
  for (const Target *target : allTargets())
    if (target->name() == name)
      return *target;
  for (const auto &target : registry().narrow)
    if (target->name() == name)
      return *target;
  throw ValueError("unknown target '" + std::string(name) +
                   "'; the targets are " +
                   llvm::join(kernelTargetNames(), ", "));
}

void kybos::registerTarget(TargetDescriptor descriptor) {
  detail::ForkDelay delay;
  std::string name = descriptor.name;
  auto require = [&](bool holds, const char *problem) {
    if (!holds)
      throw ValueError("cannot register the target '" + name + "': " + problem);
  };
  require(!name.empty(), "it needs a name");
  require(!isHostTarget(name) && !isHostTarget(descriptor.base),
          "targets that end in '-host' are for @main, not for kernels");
  require(descriptor.finish != nullptr, "it has no function `finish`");
  auto added = std::make_unique<DerivedTarget>(std::move(descriptor));

  std::lock_guard lock(registry().mutex);
  for (const auto &target : registry().targets)
    require(target->name() != name, "there is one of that name");
  registry().targets.push_back(std::move(added));
}

llvm::LogicalResult kybos::ir::checkLimits(mlir::ModuleOp part,
                                           const Target &target) {
  // A GPU sets this much aside for each of its thousands of threads.
  for (auto kernel : part.getOps<mlir::func::FuncOp>())
    if (int64_t bytes = countLocalBytes(kernel);
        !target.machine() && bytes > maxDeviceLocalBytes)
      return mlir::emitError(kernel.getLoc(), "for ")
             << target.name() << ", local arrays may take at most "
             << maxDeviceLocalBytes << " bytes an item, and these take "
             << bytes
             << "; run the kernel on the CPU, or pass it an array with a row "
                "for each item";
  return llvm::success();
}
