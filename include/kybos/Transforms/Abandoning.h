// Ends a pipeline whose result nobody wants.

#ifndef KYBOS_TRANSFORMS_ABANDONING_H
#define KYBOS_TRANSFORMS_ABANDONING_H

#include "kybos/Process/Abandoned.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"

namespace kybos::ir {

/// Makes the next pass fail once this thread's work is abandoned.
inline void stopWhenAbandoned(mlir::PassManager &passes) {
  struct Stopper : mlir::PassInstrumentation {
    void runBeforePass(mlir::Pass *pass, mlir::Operation *) override {
      if (kybos::detail::isAbandoned())
        signalPassFailure(pass);
    }
  };
  passes.addInstrumentation(std::make_unique<Stopper>());
}

} // namespace kybos::ir

#endif // KYBOS_TRANSFORMS_ABANDONING_H
