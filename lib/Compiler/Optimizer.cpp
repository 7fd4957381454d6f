#include "Pipelines.h"
#include "Targets.h"
#include "kybos/Compiler/Compiler.h"
#include "kybos/Target/Device/Passes.h"
#include "kybos/Target/NVVM/Passes.h"
#include "kybos/Target/Passes.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/Support/CommandLine.h"

using namespace mlir;
using namespace kybos::ir;

static void registerPipelines() {
  PassPipelineRegistration<>("kybos-prepare",
                             "Inline, check, outline kernels and bind queues",
                             addPreparePasses);
  PassPipelineRegistration<>(
      "kybos-portable", "Lower a prepared module to what every target takes",
      [](OpPassManager &passes) { addPortablePasses(passes, false); });
  for (const Target *target : allTargets())
    PassPipelineRegistration<>(
        "kybos-to-" + target->name(), "Lower a portable module for the target",
        [target](OpPassManager &passes) { target->addPasses(passes); });
}

int kybos::runOptimizer(int argc, char **argv) {
  registerPortablePasses();
  registerTargetPasses();
  registerNvvmPasses();
  registerDevicePasses();
  registerCanonicalizerPass();
  registerCSEPass();
  registerLoopInvariantCodeMotionPass();
  registerPipelines();
  llvm::cl::SetVersionPrinter(
      [](raw_ostream &out) { out << compilerVersion() << "\n"; });

  DialectRegistry registry;
  registerDialects(registry);
  return asMainReturnCode(MlirOptMain(
      argc, argv, "Runs the passes and pipelines of Kybos\n", registry));
}
