#include "kybos/Target/CPU/CpuTarget.h"

#include "kybos/Runtime/NativeWidths.h"
#include "kybos/Target/LLVM/CodeGen.h"
#include "kybos/Target/Passes.h"

using namespace mlir;
using namespace kybos::ir;
using kybos::detail::narrowTargetsOf;
using kybos::detail::widthOf;

namespace {

struct InstructionSet {
  StringLiteral name;
  Machine machine;
  unsigned registerBits = 128;
  bool hasMaskRegisters = false;

  std::string targetName() const {
    return (machine.architecture + "-" + name).str();
  }
};

constexpr std::array<InstructionSet, 6> instructionSets{{
    {"avx512", {"x86_64", "x86-64-v4", "+fast-gather"}, 512, true},
    {"avx2", {"x86_64", "x86-64-v3", "+fast-gather"}, 256},
    {"sse", {"x86_64", "x86-64-v2", ""}},
    {"scalar", baselineX86},
    {"neon", baselineArm},
    {"scalar", baselineArm},
}};

class CpuTarget : public Target {
public:
  CpuTarget(const InstructionSet &set, std::string name)
      : set(set), ownName(std::move(name)), width(widthOf(ownName)) {}

  std::string name() const override { return ownName; }
  std::string options() const override {
    return set.machine.str() + " width " + std::to_string(width);
  }
  const Machine *machine() const override { return &set.machine; }

  void addPasses(OpPassManager &passes) const override {
    unsigned fullWidth = widthOf(set.targetName());
    if (fullWidth == 1)
      passes.addPass(createExpandPrimitives());
    passes.addPass(createVectorize(
        {.width = width,
         .hasMaskRegisters = set.hasMaskRegisters,
         .multipliesEvenLanes = set.machine.architecture == "x86_64",
         .drawWidth = fullWidth,
         .registerBits = set.registerBits}));
    passes.addPass(createSplitFunctions());
    passes.addPass(createConvertToLLVM());
  }

  LogicalResult emit(ModuleOp module, kybos::Code &code,
                     Listing *listing) const override {
    return emitNativeImage(module, set.machine, code, listing);
  }

  LogicalResult exportModule(ModuleOp module, StringRef, bool) const override {
    exportNativeModule(module, set.machine);
    return success();
  }

private:
  const InstructionSet &set;
  std::string ownName;
  unsigned width;
};

} // namespace

void kybos::ir::addCpuTargets(Targets &targets) {
  for (const InstructionSet &set : instructionSets)
    targets.push_back(std::make_unique<CpuTarget>(set, set.targetName()));
}

void kybos::ir::addNarrowCpuTargets(Targets &targets) {
  for (const InstructionSet &set : instructionSets)
    for (const std::string &name : narrowTargetsOf(set.targetName()))
      targets.push_back(std::make_unique<CpuTarget>(set, name));
}
