// Ops that make one stream from numbers or from another.

#ifndef KYBOS_DIALECT_STREAMOPS_TD
#define KYBOS_DIALECT_STREAMOPS_TD

include "kybos/Dialect/Dialect.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kybos_RngCreateOp : Kybos_Op<"rng.create", [Pure]> {
  let summary = "Start a stream from a seed and a stream number";
  let description = [{
    Its 32-bit words are those of a generator with that seed and stream. A kernel
    that takes its stream as a parameter has no need of this op.

    ```mlir
    %rng = kybos.rng.create %seed, %item
    ```
  }];
  let arguments = (ins I64:$seed, I64:$stream);
  let results = (outs Kybos_Rng:$rng);
  let assemblyFormat = "$seed `,` $stream attr-dict";
}

def Kybos_FoldInOp : Kybos_Op<"rng.fold_in", [Pure]> {
  let summary = "Derive an independent stream from a number";
  let description = [{
    The result depends on the stream and the number, and not on how many draws
    the stream has given.

    ```mlir
    %child = kybos.rng.fold_in %rng, %step
    ```
  }];
  let arguments = (ins Kybos_Rng:$rng, I64:$data);
  let results = (outs Kybos_Rng:$child);
  let assemblyFormat = "$rng `,` $data attr-dict";
}

#endif // KYBOS_DIALECT_STREAMOPS_TD
