#include "kybos/Target/CPU/CpuTarget.h"

#include "kybos/Target/LLVM/CodeGen.h"
#include "kybos/Target/Passes.h"

using namespace mlir;
using namespace kybos::ir;

namespace {

struct InstructionSet {
  StringLiteral name;
  Machine machine;
  /// Two registers' worth of items, so that one's latency hides behind the work
  /// on the other. Four are no faster on x86, and take twice as long to
  /// compile.
  unsigned width;
  bool hasMaskRegisters = false;
};

constexpr std::array<InstructionSet, 6> instructionSets{{
    {"avx512", {"x86_64", "x86-64-v4", "+fast-gather"}, 32, true},
    {"avx2", {"x86_64", "x86-64-v3", "+fast-gather"}, 16},
    {"sse", {"x86_64", "x86-64-v2", ""}, 8},
    {"scalar", baselineX86, 1},
    {"neon", baselineArm, 8},
    {"scalar", baselineArm, 1},
}};

class CpuTarget : public Target {
public:
  explicit CpuTarget(const InstructionSet &set) : set(set) {}

  std::string name() const override {
    return (set.machine.architecture + "-" + set.name).str();
  }
  std::string options() const override {
    return set.machine.str() + " width " + std::to_string(set.width);
  }
  const Machine *machine() const override { return &set.machine; }

  void addPasses(OpPassManager &passes) const override {
    if (set.width == 1)
      passes.addPass(createExpandPrimitives());
    passes.addPass(createVectorize(
        {.width = set.width,
         .hasMaskRegisters = set.hasMaskRegisters,
         .multipliesEvenLanes = set.machine.architecture == "x86_64"}));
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
};

} // namespace

void kybos::ir::addCpuTargets(Targets &targets) {
  for (const InstructionSet &set : instructionSets)
    targets.push_back(std::make_unique<CpuTarget>(set));
}
