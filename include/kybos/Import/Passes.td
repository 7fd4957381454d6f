#ifndef KYBOS_IMPORT_PASSES_TD
#define KYBOS_IMPORT_PASSES_TD

include "mlir/Pass/PassBase.td"

class Kybos_ImportPass<string name> : Pass<"kybos-" # name, "::mlir::ModuleOp"> {
  let dependentDialects = [
    "::kybos::ir::KybosDialect", "::mlir::math::MathDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect"];
}

def ImportControlFlow : Kybos_ImportPass<"import-control-flow"> {
  let summary = "Turn cf, affine and the rarer scf ops into if, for and while";
  let description = [{
    Leaves every region with one block. `affine.parallel` becomes `scf.parallel`,
    and `cf.assert` becomes `kybos.check`.
  }];
}

def ImportTensors : Kybos_ImportPass<"import-tensors"> {
  let summary = "Turn tensors into memrefs";
  let description = [{
    Runs MLIR's one-shot bufferization on an inlined module, after it has written
    elementwise arithmetic, `softmax`, `pack` and `unpack` as plainer linalg ops.
  }];
}

def ImportArithmetic : Kybos_ImportPass<"import-arithmetic"> {
  let summary = "Write index ops and the remaining math ops with arith";
  let description = [{
    It also drops fast-math flags, and makes an undefined scalar zero.
  }];
}

def ImportArrays : Kybos_ImportPass<"import-arrays"> {
  let summary = "Leave only whole arrays, loads and stores";
  let description = [{
    An access to a view becomes a checked access to the array behind it. Copies
    become loops, allocations become local arrays or `kybos.alloc`, and resources
    become dense constants.
  }];
}

def OffloadLoops : Kybos_ImportPass<"offload-loops"> {
  let summary = "Turn a host program's parallel loops into launches";
  let description = [{
    Each outermost `scf.parallel` or `scf.forall` becomes a kernel, with one item
    for each iteration. Any other becomes `scf.for` loops.
  }];
}

#endif // KYBOS_IMPORT_PASSES_TD
