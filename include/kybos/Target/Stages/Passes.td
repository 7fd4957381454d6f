#ifndef KYBOS_TARGET_STAGES_PASSES_TD
#define KYBOS_TARGET_STAGES_PASSES_TD

include "mlir/Pass/PassBase.td"

def CheckSource : Pass<"kybos-check-source", "::mlir::ModuleOp"> {
  let summary = "Refuse a module that has gone past kybos-prepare";
  let description = [{
    It is the first pass of `kybos-prepare`, and changes nothing.
  }];
}

def RecordSignatures : Pass<"kybos-record-signatures", "::mlir::ModuleOp"> {
  let summary = "Keep the kernels' signatures, which flattening loses";
  let description = [{
    It is the first pass of `kybos-portable`. The module's `kybos.signatures`
    marks it as portable, and lets `kybos run` launch its kernels.
  }];
}

def LowerForTarget : Pass<"kybos-lower-for-target", "::mlir::ModuleOp"> {
  let summary = "Lower each function of a portable module to a target's form";
  let description = [{
    It is all of `kybos-to-TARGET`. Each function goes through the target's
    passes in a module of its own, as it does in the JIT. A target that ends in
    `-host` keeps only `@main`, and any other keeps only the kernels.
  }];
  let options = [
    Option<"target", "target", "std::string", "", "The name of the target">];
}

#endif // KYBOS_TARGET_STAGES_PASSES_TD
