#include "kybos/Target/Device/Passes.h"

#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

void kybos::ir::addDevicePasses(OpPassManager &passes, DeviceOptions options) {
  passes.addPass(createExpandPrimitives());
  if (options.correctsDivision)
    passes.addPass(createCorrectRounding());
  passes.addPass(createLoopInvariantCodeMotionPass());
  if (options.tilesProducts)
    passes.addPass(createAddTilesEntry());
  passes.addPass(createBuildDeviceEntry({.guardsLoops = options.guardsLoops}));
  passes.addPass(createExpandJournals());
  passes.addPass(
      createAddSumEntries({.mergesInWorkgroups = options.mergesInWorkgroups}));
  passes.addPass(createCSEPass());
}
