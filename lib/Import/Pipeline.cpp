#include "kybos/Import/Passes.h"

#include "mlir/Pass/PassManager.h"

void kybos::ir::addImportPasses(mlir::OpPassManager &passes) {
  // A helper's affine ops might not be valid where it is called.
  passes.addPass(createImportControlFlow());
  passes.addPass(createInlineHelpers());
  passes.addPass(createImportTensors());
  passes.addPass(createImportArithmetic());
  passes.addPass(createConvertLinalg());
  // Before loops are offloaded, so that a kernel is passed only whole buffers.
  passes.addPass(createImportArrays());
  passes.addPass(createOffloadLoops());
}
