// Ops that the compiler creates and each target expands in its own best way.

#ifndef KYBOS_DIALECT_LOWEREDOPS_TD
#define KYBOS_DIALECT_LOWEREDOPS_TD

include "kybos/Dialect/Dialect.td"
include "kybos/Dialect/Interfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kybos_PinnedOp : Kybos_Op<"pinned", [Kybos_ConditionallyPure]> {
  let summary = "An op of another dialect, with the meaning that Kybos gives it";
  let description = [{
    Stands for the named op with the same operands, attributes and results. That
    op's own folder and traits assume MLIR's meaning, in which a division by
    zero never happens and `math.exp` is whatever the host computes. This op has
    no folder. Unless it is `pure` it may fail or use memory, so no pass removes,
    merges or hoists it. `--kybos-pin` creates it.

    ```mlir
    %growth = kybos.pinned pure "math.exp"(%rate) : (f32) -> f32
    %share = kybos.pinned "arith.divsi"(%total, %n) : (i64, i64) -> i64
    ```
  }];
  let arguments = (ins StrAttr:$original, Variadic<AnyType>:$inputs,
                       UnitAttr:$pure);
  let results = (outs Variadic<AnyType>:$outputs);
  let assemblyFormat = [{
    (`pure` $pure^)? $original `(` $inputs `)` attr-dict `:`
    functional-type($inputs, $outputs)
  }];
  let extraClassDeclaration = [{
    bool hasEffects() { return !getPure(); }
  }];
}

def Kybos_PhiloxOp : Kybos_Op<"philox", [Pure]> {
  let summary = "Compute one block of a stream";
  let description = [{
    Philox4x32-10 with the seed as its key, and the block and the stream as its
    counter, each with its low word first. Draws lower to it.

    ```mlir
    %w0, %w1, %w2, %w3 = kybos.philox %seed, %stream, %block
    ```
  }];
  let arguments = (ins I64:$seed, I64:$stream, I64:$block);
  let results = (outs I32:$word0, I32:$word1, I32:$word2, I32:$word3);
  let assemblyFormat = "$seed `,` $stream `,` $block attr-dict";
}

def Kybos_SharedDigitOp : Kybos_Op<"shared_digit", [Pure]> {
  let summary = "Read a stream's 16 bits of the block that it shares";
  let description = [{
    Eight streams with consecutive numbers share a block, so a vector unit needs
    few blocks for many items. A stream's first Bernoulli draw lowers to it.

    ```mlir
    %digit = kybos.shared_digit %seed, %stream
    ```
  }];
  let arguments = (ins I64:$seed, I64:$stream);
  let results = (outs I32:$digit);
  let assemblyFormat = "$seed `,` $stream attr-dict";
}

def Kybos_LookupOp : Kybos_Op<"lookup", [Pure]> {
  let summary = "Read a constant table";
  let description = [{
    Reads the last element if the index, taken as unsigned, is past the end.
    Loads from a constant `memref.global` lower to it.

    ```mlir
    %x = kybos.lookup dense<[1.0, 2.0]> : tensor<2xf32> [%i] : f32
    ```
  }];
  let arguments = (ins ElementsAttr:$table, I64:$index);
  let results = (outs Kybos_Scalar:$element);
  let assemblyFormat = "$table ` ` `[` $index `]` attr-dict `:` type($element)";
  let hasVerifier = 1;
  let hasFolder = 1;
}

def Kybos_PositionOp : Kybos_Op<"position", [Pure]> {
  let summary = "Make an index safe to use";
  let description = [{
    A negative index counts from the end. The position is 0 if the index is out
    of range, so that a load may run whether or not its check passes.

    ```mlir
    %position, %inRange = kybos.position %index, %extent
    ```
  }];
  let arguments = (ins I64:$index, I64:$extent);
  let results = (outs I64:$position, I1:$inRange);
  let assemblyFormat = "$index `,` $extent attr-dict";
  let hasFolder = 1;
}

def Kybos_StoreRunOp : Kybos_Op<"store_run"> {
  let summary = "Store consecutive values, except those outside a range";
  let description = [{
    Stores value `j` at `memory[offset + (start + j) * stride]` if
    `0 <= start + j < extent`. Fills lower to it, as one block gives several
    values and a fill may start or end inside a block.

    ```mlir
    kybos.store_run %a, %b into %memory[%start] extent %n offset %o stride %s
        : f64, f64 into memref<?xf64>
    ```
  }];
  let arguments = (ins
    Variadic<Kybos_Scalar>:$values,
    Arg<MemRefRankOf<[Kybos_Scalar], [1]>, "", [MemWrite]>:$memory,
    I64:$start, I64:$extent, I64:$offset, I64:$stride);
  let assemblyFormat = [{
    $values `into` $memory `[` $start `]` `extent` $extent `offset` $offset
    `stride` $stride attr-dict `:` type($values) `into` type($memory)
  }];
  let hasVerifier = 1;
}

#endif // KYBOS_DIALECT_LOWEREDOPS_TD
