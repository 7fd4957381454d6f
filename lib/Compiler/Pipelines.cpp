#include "Pipelines.h"

#include "kybos/Compiler/Compiler.h"
#include "kybos/Target/CPU/CpuTarget.h"
#include "kybos/Target/Host/HostTarget.h"
#include "kybos/Target/NVVM/NvvmTarget.h"
#include "kybos/Target/SPIRV/SpirvTarget.h"
#include "kybos/Transforms/Passes.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace kybos::ir {

void registerDialects(DialectRegistry &registry) {
  registry.insert<KybosDialect, arith::ArithDialect, func::FuncDialect,
                  math::MathDialect, memref::MemRefDialect, scf::SCFDialect>();
  registerLinalg(registry);
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
}

void addPreparePasses(OpPassManager &passes) {
  passes.addPass(createInlineHelpers());
  passes.addPass(createConvertLinalg());
  passes.addPass(createCheckSupport());
  passes.addPass(createOutlineFills());
  passes.addPass(createOutlineMatmuls());
  passes.addPass(createBindQueues());
}

/// MLIR 22's WhileMoveIfDown gives a loop's body the wrong value where one
/// result is passed on twice, and invalid IR where one comes from outside the
/// branch. Its name depends on the compiler that built MLIR.
static std::unique_ptr<Pass> createSoundCanonicalizer() {
  auto asByDefault =
      GreedyRewriteConfig()
          .setUseTopDownTraversal()
          .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Normal);
  return createCanonicalizerPass(asByDefault,
                                 {"(anonymous namespace)::WhileMoveIfDown",
                                  "{anonymous}::WhileMoveIfDown"});
}

void addPortablePasses(OpPassManager &passes, bool hasHardwareMath) {
  passes.addPass(createWidenIndex());
  passes.addPass(createDefineArithmetic());
  passes.addPass(createLowerConstants());
  passes.addPass(createFlattenKernels());
  passes.addPass(createNormalizeLoops());
  passes.addPass(createExpandMath({hasHardwareMath}));
  passes.addPass(createExpandDraws({hasHardwareMath}));
  // Only now is every op defined, and safe to fold on the host.
  passes.addPass(createSoundCanonicalizer());
  passes.addPass(createLoopInvariantCodeMotionPass());
  passes.addPass(createCSEPass());
}

const Targets &kernelTargets() {
  // Never destroyed: another thread may be compiling as the process exits.
  static const Targets &targets = *[] {
    auto *all = new Targets;
    addCpuTargets(*all);
    addNvvmTargets(*all);
    addSpirvTargets(*all);
    return all;
  }();
  return targets;
}

std::vector<std::string> kernelTargetNames() {
  std::vector<std::string> names;
  for (const auto &target : kernelTargets())
    names.push_back(target->name());
  return names;
}

const Targets &hostTargets() {
  static const Targets &targets = *[] {
    auto *all = new Targets;
    addHostTargets(*all);
    return all;
  }();
  return targets;
}

const Target &findTarget(std::string_view name) {
  for (const Targets *targets : {&kernelTargets(), &hostTargets()})
    for (const auto &target : *targets)
      if (target->name() == name)
        return *target;
  throw ValueError("unknown target '" + std::string(name) +
                   "'; the targets are " +
                   llvm::join(kernelTargetNames(), ", "));
}

} // namespace kybos::ir
