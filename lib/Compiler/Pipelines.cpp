#include "Pipelines.h"

#include "Targets.h"
#include "kybos/Gradients/Passes.h"
#include "kybos/Import/Passes.h"
#include "kybos/Transforms/Canonicalizer.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

namespace kybos::ir {

void registerDialects(DialectRegistry &registry) {
  registry.insert<KybosDialect, arith::ArithDialect, func::FuncDialect,
                  math::MathDialect, memref::MemRefDialect, scf::SCFDialect>();
  registerImportDialects(registry);
  registerTargetDialects(registry);
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
}

void addPreparePasses(OpPassManager &passes) {
  passes.addPass(createUnpin());
  addImportPasses(passes);
  passes.addPass(createDifferentiate());
  passes.addPass(createCheckSupport());
  passes.addPass(createOutlineFills());
  passes.addPass(createOutlineMatmuls());
  passes.addPass(createBindQueues());
}

void addPortablePasses(OpPassManager &passes, bool hasHardwareMath) {
  passes.addPass(createWidenIndex());
  passes.addPass(createDefineArithmetic());
  passes.addPass(createLowerConstants());
  passes.addPass(createFlattenKernels());
  passes.addPass(createLowerHalves());
  passes.addPass(createNormalizeLoops());
  passes.addPass(createExpandMath({hasHardwareMath}));
  passes.addPass(createExpandDraws({hasHardwareMath}));
  // Only now is every op defined, and safe to fold on the host.
  passes.addPass(createPin({.onlyHostLoads = true}));
  passes.addPass(createSoundCanonicalizer());
  passes.addPass(createPromoteLocals());
  passes.addPass(createLoopInvariantCodeMotionPass());
  passes.addPass(createCSEPass());
  passes.addPass(createUnpin());
}

} // namespace kybos::ir
