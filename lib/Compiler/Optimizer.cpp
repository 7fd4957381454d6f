#include "kybos/Compiler/Compiler.h"
#include "kybos/MLIR/Registration.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/Support/CommandLine.h"

using namespace mlir;
using namespace kybos::ir;

int kybos::runOptimizer(int argc, char **argv) {
  registerPasses();
  registerCanonicalizerPass();
  registerCSEPass();
  registerLoopInvariantCodeMotionPass();
  llvm::cl::SetVersionPrinter(
      [](raw_ostream &out) { out << compilerVersion() << "\n"; });

  DialectRegistry registry;
  registerDialects(registry);
  return asMainReturnCode(MlirOptMain(
      argc, argv, "Runs the passes and pipelines of Kybos\n", registry));
}
