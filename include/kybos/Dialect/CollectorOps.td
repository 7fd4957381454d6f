// What items write to in any number, and cannot read: tallies, banks and lines
// of text. Each of these ops can fail or is ordered by those that can, so none
// declares its effects.

#ifndef KYBOS_DIALECT_COLLECTOROPS_TD
#define KYBOS_DIALECT_COLLECTOROPS_TD

include "kybos/Dialect/Dialect.td"
include "kybos/Dialect/Interfaces.td"
include "mlir/IR/EnumAttr.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kybos_Tally : Kybos_Type<"Tally", "tally"> {
  let summary = "tally";
  let description = [{
    Bins that a kernel adds to exactly, and cannot read. A kernel's ops give the
    number of its axes.
  }];
}

def Kybos_Bank : Kybos_Type<"Bank", "bank"> {
  let summary = "bank";
  let description = [{
    A list that a kernel appends to, and cannot read. `!kybos.bank<f32>` holds
    numbers, and `!kybos.bank<f64, ui32 as ["x", "cell"]>` holds records with
    those fields.
  }];
  let parameters = (ins ArrayRefParameter<"::mlir::Type">:$fields,
                        OptionalParameter<"::mlir::ArrayAttr">:$names);
  let assemblyFormat = "`<` $fields (`as` $names^)? `>`";
  let genVerifyDecl = 1;
}

def Kybos_Number : AnyTypeOf<[I1, I8, I16, I32, I64, F32, F64],
                             "i1, i8, i16, i32, i64, f32 or f64">;

def Kybos_TallyAddOp : Kybos_Op<"tally.add"> {
  let summary = "Add a number to a bin of a tally";
  let description = [{
    Nothing is rounded until the total is read. An integer is signed unless the op
    says `unsigned`, and an `i1` is 0 or 1. A negative index counts from the end,
    and one that is out of range fails the launch.

    ```mlir
    kybos.tally.add %weight to %dose[%ring, %layer] : f64
    ```
  }];
  let arguments = (ins Kybos_Number:$value, Kybos_Tally:$tally,
                       Variadic<I64>:$indices, UnitAttr:$isUnsigned);
  let assemblyFormat = [{
    (`unsigned` $isUnsigned^)? $value `to` $tally `[` $indices `]` attr-dict `:`
    type($value)
  }];
  let hasVerifier = 1;
}

def Kybos_TallyDimOp : Kybos_Op<"tally.dim", [Pure]> {
  let summary = "Read the number of bins along an axis of a tally";
  let description = [{
    The kernel must also add to the tally. A negative axis counts from the last.

    ```mlir
    %layers = kybos.tally.dim %dose axis 1
    ```
  }];
  let arguments = (ins Kybos_Tally:$tally, I64Attr:$axis);
  let results = (outs I64:$extent);
  let assemblyFormat = "$tally `axis` $axis attr-dict";
  let hasVerifier = 1;
}

def Kybos_BankAppendOp : Kybos_Op<"bank.append"> {
  let summary = "Append a number or a record to a bank";
  let description = [{
    It takes one value for each field. The bank holds its entries by launch, then
    by item, then in the order of appending.

    ```mlir
    kybos.bank.append %x, %cell to %sites
        : f64, i32 to !kybos.bank<f64, ui32 as ["x", "cell"]>
    ```
  }];
  let arguments = (ins Variadic<Kybos_Scalar>:$values, Kybos_Bank:$bank);
  let assemblyFormat = [{
    $values `to` $bank attr-dict `:` type($values) `to` qualified(type($bank))
  }];
  let hasVerifier = 1;
}

def Kybos_DebugPrintOp : Kybos_Op<"debug_print"> {
  let summary = "Print text from an item";
  let description = [{
    The text comes out when the launch ends, in the order of the items, and ends a
    line only where the format does. Each field shows the next value as Python's
    `format` would: `{}`, or `{:8.3f}` with a specification. `{u32}` and
    `{u32:x}` read an integer as unsigned. `{{` and `}}` are braces.

    ```mlir
    kybos.debug_print "item {} is at {:.3f}\n" (%item, %x : i64, f32)
    ```
  }];
  let arguments = (ins StrAttr:$format, Variadic<Kybos_Number>:$values);
  let assemblyFormat = [{
    $format (` ` `(` $values^ `:` type($values) `)`)? attr-dict
  }];
  let hasVerifier = 1;
}

def Kybos_TallyCreateOp : Kybos_Op<"tally.create", [
    AttrSizedOperandSegments, Kybos_HostOnly]> {
  let summary = "Create an empty tally";
  let description = [{
    It takes the number of bins along each axis. With `batches`, item `i` belongs
    to batch `i % batches`, and the tally can give standard errors.

    ```mlir
    %dose = kybos.tally.create(%rings, %layers) batches %sixteen
    ```
  }];
  let arguments = (ins Variadic<I64>:$sizes, Optional<I64>:$batches);
  let results = (outs Kybos_Tally:$tally);
  let assemblyFormat = "`(` $sizes `)` (`batches` $batches^)? attr-dict";
  let hasVerifier = 1;
}

def Kybos_Statistic : I32EnumAttr<"Statistic", "what a tally gives for a bin", [
    I32EnumAttrCase<"Total", 0, "total">,
    I32EnumAttrCase<"Mean", 1, "mean">,
    I32EnumAttrCase<"StandardError", 2, "stderr">]> {
  let cppNamespace = "::kybos::ir";
}

def Kybos_TallyReadOp : Kybos_Op<"tally.read", [Kybos_HostOnly]> {
  let summary = "Read the totals, means or standard errors of a tally";
  let description = [{
    It waits for the tally's launches, and gives a new buffer of the tally's shape.
    The statistic is `total`, `mean` or `stderr`.

    ```mlir
    %totals = kybos.tally.read total of %dose : memref<?x?xf64>
    ```
  }];
  let arguments = (ins Kybos_Statistic:$statistic, Kybos_Tally:$tally);
  let results = (outs MemRefOf<[F64]>:$buffer);
  let assemblyFormat = "$statistic `of` $tally attr-dict `:` type($buffer)";
  let hasVerifier = 1;
}

def Kybos_BankCreateOp : Kybos_Op<"bank.create", [Kybos_HostOnly]> {
  let summary = "Create an empty bank";
  let description = [{
    It grows as launches append to it.

    ```mlir
    %sites = kybos.bank.create : !kybos.bank<f64>
    ```
  }];
  let results = (outs Kybos_Bank:$bank);
  let assemblyFormat = "attr-dict `:` qualified(type($bank))";
}

def Kybos_BankReadOp : Kybos_Op<"bank.read", [Kybos_HostOnly]> {
  let summary = "Read one field of all of a bank's entries";
  let description = [{
    It waits for the bank's launches, and gives a new buffer.

    ```mlir
    %positions = kybos.bank.read %sites field 0 : !kybos.bank<f64> -> memref<?xf64>
    ```
  }];
  let arguments = (ins Kybos_Bank:$bank, I64Attr:$field);
  let results = (outs Kybos_Buffer:$buffer);
  let assemblyFormat = [{
    $bank `field` $field attr-dict `:` qualified(type($bank)) `->` type($buffer)
  }];
  let hasVerifier = 1;
}

// The ops above lower to these two, which each target expands in its own way.
// include/kybos/Runtime/JournalAbi.h describes their memory.

def Kybos_Words : MemRefRankOf<[I32], [1]>;

def Kybos_JournalWriteOp : Kybos_Op<"journal.write"> {
  let summary = "Write an entry to a journal, which the runtime empties";
  let description = [{
    One item's entries keep their order. Appending to a bank and printing lower to
    it, with the item as the first word.

    ```mlir
    kybos.journal.write %item, %bits to %journal capacity %n : memref<?xi32>
    ```
  }];
  let arguments = (ins Variadic<I64>:$words, Kybos_Words:$journal, I64:$capacity);
  let assemblyFormat = [{
    $words `to` $journal `capacity` $capacity attr-dict `:` type($journal)
  }];
}

def Kybos_JournalAddOp : Kybos_Op<"journal.add", [
    AllTypesMatch<["journal", "window"]>]> {
  let summary = "Add a 128-bit integer to one band of a tally's cell";
  let description = [{
    A GPU adds it to the window if that holds the band, which it does for `count`
    bands from `first` on. Any other addend is written to the journal. Adding to a
    tally lowers to it.

    ```mlir
    kybos.journal.add %low, %high to %cell band %band of %journal capacity %n
        window %window from %first count %count : memref<?xi32>
    ```
  }];
  let arguments = (ins I64:$low, I64:$high, I64:$cell, I64:$band,
                       Kybos_Words:$journal, I64:$capacity,
                       Kybos_Words:$window, I64:$firstBand, I64:$bandCount);
  let assemblyFormat = [{
    $low `,` $high `to` $cell `band` $band `of` $journal `capacity` $capacity
    `window` $window `from` $firstBand `count` $bandCount attr-dict `:`
    type($journal)
  }];
}

#endif // KYBOS_DIALECT_COLLECTOROPS_TD
