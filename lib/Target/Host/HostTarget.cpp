#include "kybos/Target/Host/HostTarget.h"

#include "kybos/Target/LLVM/CodeGen.h"
#include "kybos/Target/Passes.h"

using namespace mlir;
using namespace kybos::ir;

namespace {
class HostTarget : public Target {
public:
  explicit HostTarget(const Machine &machine) : machine(machine) {}

  std::string name() const override {
    return (machine.architecture + "-host").str();
  }
  std::string options() const override { return machine.str(); }

  void addPasses(OpPassManager &passes) const override {
    passes.addPass(createExpandPrimitives());
    passes.addPass(createLowerHost());
    passes.addPass(createConvertToLLVM());
  }

  LogicalResult emit(ModuleOp module, kybos::Code &code,
                     Listing *listing) const override {
    return emitNativeImage(module, machine, code, listing);
  }

private:
  const Machine &machine;
};
} // namespace

void kybos::ir::addHostTargets(Targets &targets) {
  targets.push_back(std::make_unique<HostTarget>(baselineX86));
  targets.push_back(std::make_unique<HostTarget>(baselineArm));
}
