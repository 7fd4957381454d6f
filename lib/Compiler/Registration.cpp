// What every tool registers, `mlir-opt` included. MLIR's own passes are each
// tool's affair.

#include "kybos/MLIR/Registration.h"

#include "Pipelines.h"
#include "Targets.h"
#include "kybos/Gradients/Passes.h"
#include "kybos/Import/Passes.h"
#include "kybos/Target/Device/Passes.h"
#include "kybos/Target/NVVM/Passes.h"
#include "kybos/Target/Passes.h"
#include "kybos/Target/Stages/Passes.h"
#include "kybos/Transforms/Passes.h"

#include <mutex>

using namespace mlir;
using namespace kybos::ir;

static void registerPipelines() {
  PassPipelineRegistration<>(
      "kybos-prepare", "Inline, check, outline kernels, bind queues and pin",
      [](OpPassManager &passes) {
        passes.addPass(createCheckSource());
        addPreparePasses(passes);
        passes.addPass(createPin());
      });
  PassPipelineRegistration<>(
      "kybos-portable", "Lower a prepared module to what every target takes",
      [](OpPassManager &passes) {
        passes.addPass(createRecordSignatures());
        addPortablePasses(passes, false);
      });
  for (const Target *target : allTargets())
    PassPipelineRegistration<>(
        "kybos-to-" + target->name(), "Lower a portable module for the target",
        [target](OpPassManager &passes) {
          passes.addPass(createLowerForTarget({target->name()}));
        });
}

void kybos::ir::registerPasses() {
  static std::once_flag registered;
  std::call_once(registered, [] {
    registerImportPasses();
    registerGradientPasses();
    registerPortablePasses();
    registerTargetPasses();
    registerNvvmPasses();
    registerDevicePasses();
    registerStagePasses();
    registerPipelines();
  });
}
