// Ops that make one stream from numbers or from another.

#ifndef KYBOS_DIALECT_STREAMOPS_TD
#define KYBOS_DIALECT_STREAMOPS_TD

include "kybos/Dialect/Dialect.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kybos_RngCreateOp : Kybos_Op<"rng.create", [Pure]> {
  let summary = "Start a stream from a seed and a stream number";
  let description = [{
    It has the kernel's engine. Under Philox, its 32-bit words are those of a
    generator with that seed and stream. A kernel that takes its stream as a
    parameter has no need of this op.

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

def Kybos_RngSaveOp : Kybos_Op<"rng.save", [Pure]> {
  let summary = "Read one word of a stream's state";
  let description = [{
    A state has 32 words, numbered from 0. They mean the same to any two kernels
    that one release of Kybos compiles for one engine, so a stream can go on in a
    later launch. They are not a stored form.

    ```mlir
    %word = kybos.rng.save %rng[5]
    ```
  }];
  let arguments = (ins
    Kybos_Rng:$rng,
    ConfinedAttr<I64Attr, [IntNonNegative, IntMaxValue<31>]>:$number);
  let results = (outs I64:$word);
  let assemblyFormat = "$rng `[` $number `]` attr-dict";
}

def Kybos_RngRestoreOp : Kybos_Op<"rng.restore", [
    Pure, PredOpTrait<"it has 32 words",
                      CPred<"$_op.getNumOperands() == 32">>]> {
  let summary = "Go on with a stream from the words of its state";
  let description = [{
    The words are all 32 of `kybos.rng.save`, in their order.

    ```mlir
    %rng = kybos.rng.restore
        %w0, %w1, %w2, %w3, %w4, %w5, %w6, %w7, %w8, %w9, %w10, %w11, %w12, %w13,
        %w14, %w15, %w16, %w17, %w18, %w19, %w20, %w21, %w22, %w23, %w24, %w25,
        %w26, %w27, %w28, %w29, %w30, %w31
    ```
  }];
  let arguments = (ins Variadic<I64>:$words);
  let results = (outs Kybos_Rng:$rng);
  let assemblyFormat = "$words attr-dict";
}

#endif // KYBOS_DIALECT_STREAMOPS_TD
