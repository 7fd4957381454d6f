#ifndef KYBOS_GRADIENTS_PASSES_TD
#define KYBOS_GRADIENTS_PASSES_TD

include "mlir/Pass/PassBase.td"

def Differentiate : Pass<"kybos-differentiate", "::mlir::ModuleOp"> {
  let summary = "Replace each kybos.gradient by a kernel that gives derivatives";
  let description = [{
    The module's helpers must be inlined, and its draws and math functions not yet
    expanded. It refuses a kernel whose results jump as an input changes, or in
    which an input reaches an op that has no rule.
  }];
  let dependentDialects = [
    "::kybos::ir::KybosDialect", "::mlir::math::MathDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect"];
}

#endif // KYBOS_GRADIENTS_PASSES_TD
