#include "kybos/Target/Host/HostTarget.h"

#include "kybos/Target/LLVM/CodeGen.h"
#include "kybos/Target/Passes.h"

using namespace mlir;
using namespace kybos::ir;

namespace {
class HostTarget : public Target {
public:
  explicit HostTarget(const Machine &baseline) : baseline(baseline) {}

  std::string name() const override {
    return (baseline.architecture + "-host").str();
  }
  std::string options() const override { return baseline.str(); }
  const Machine *machine() const override { return &baseline; }

  void addPasses(OpPassManager &passes) const override {
    passes.addPass(createExpandPrimitives());
    passes.addPass(createLowerHost());
    passes.addPass(createConvertToLLVM());
  }

  LogicalResult emit(ModuleOp module, kybos::Code &code,
                     Listing *listing) const override {
    return emitNativeImage(module, baseline, code, listing);
  }

  LogicalResult exportModule(ModuleOp module, StringRef, bool) const override {
    exportNativeModule(module, baseline);
    return success();
  }

private:
  const Machine &baseline;
};
} // namespace

void kybos::ir::addHostTargets(Targets &targets) {
  targets.push_back(std::make_unique<HostTarget>(baselineX86));
  targets.push_back(std::make_unique<HostTarget>(baselineArm));
}
