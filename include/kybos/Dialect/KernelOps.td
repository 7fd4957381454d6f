#ifndef KYBOS_DIALECT_KERNELOPS_TD
#define KYBOS_DIALECT_KERNELOPS_TD

include "kybos/Dialect/Dialect.td"
include "kybos/Dialect/Distributions.td"
include "kybos/Dialect/Interfaces.td"
include "mlir/IR/EnumAttr.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kybos_KernelOp : Kybos_Op<"kernel", [
    AffineScope, AutomaticAllocationScope, FunctionOpInterface, IsolatedFromAbove,
    HasParent<"::mlir::ModuleOp">]> {
  let summary = "A function of an item";
  let description = [{
    A launch calls the kernel once for each item, in any order and at once. The
    first parameter is the item, an `i64`. The second may be the item's own
    `!kybos.rng`. The launch passes the rest: scalars, memrefs with the default
    layout, tallies and banks. Error messages call each by its SSA name, or by its
    location if that is a name. `{kybos.unsigned}` on a parameter or result says how
    callers read an integer.

    A result is a scalar, or a local array (`memref.alloca`) of one or more axes.

    `precision = "fast"` allows fused multiply-add, so that results may differ
    between devices. The random words do not change. `engine` says how the stream
    makes its words: `"philox"`, which is the default, `"sfc64"` or `"sobol"`.

    ```mlir
    kybos.kernel @noise(%item: i64, %rng: !kybos.rng, %scale: f32) -> f32 {
      %z, %next = kybos.rng.normal %rng : f32
      %scaled = arith.mulf %z, %scale : f32
      kybos.return %scaled : f32
    }
    ```
  }];
  let arguments = (ins
    SymbolNameAttr:$sym_name,
    TypeAttrOf<FunctionType>:$function_type,
    OptionalAttr<DictArrayAttr>:$arg_attrs,
    OptionalAttr<DictArrayAttr>:$res_attrs,
    OptionalAttr<StrAttr>:$precision,
    OptionalAttr<StrArrayAttr>:$backends,
    OptionalAttr<StrAttr>:$engine);
  let regions = (region MinSizedRegion<1>:$body);
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::llvm::StringRef":$name,
                                 "::mlir::FunctionType":$type)>];
  let extraClassDeclaration = [{
    ::llvm::ArrayRef<::mlir::Type> getArgumentTypes() {
      return getFunctionType().getInputs();
    }
    ::llvm::ArrayRef<::mlir::Type> getResultTypes() {
      return getFunctionType().getResults();
    }
    ::mlir::Region *getCallableRegion() { return &getBody(); }
    /// Fills, products and callers outside the module find a kernel by its name.
    bool canDiscardOnUseEmpty() { return false; }

    bool isFast() { return getPrecision() == "fast"; }
    bool takesRng();
    /// The parameters that a launch passes.
    ::mlir::Block::BlockArgListType getParameters() {
      return getArguments().drop_front(takesRng() ? 2 : 1);
    }
  }];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

def Kybos_ReturnOp : Kybos_Op<"return", [
    Pure, ReturnLike, Terminator, HasParent<"KernelOp">]> {
  let summary = "Give an item's results";
  let description = [{
    Ends a kernel. The operands must have the kernel's result types.

    ```mlir
    kybos.return %price, %steps : f32, i32
    ```
  }];
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let hasVerifier = 1;
}

def Kybos_CheckKind : I32EnumAttr<"CheckKind", "the kind of a failure", [
    I32EnumAttrCase<"Assertion", 0, "assertion">,
    I32EnumAttrCase<"Index", 1, "index">,
    I32EnumAttrCase<"Division", 2, "division">,
    I32EnumAttrCase<"Value", 3, "value">]> {
  let cppNamespace = "::kybos::ir";
}

def Kybos_CheckOp : Kybos_Op<"check"> {
  let summary = "Fail unless a condition holds";
  let description = [{
    Ends the item and fails its launch, which reports this op's location and the
    lowest failing item. In a host program it ends the program. Each `{}` in the
    message shows one of up to two details; `{{` and `}}` are braces. A field
    such as `{f64:.3f}` gives the type of a detail's bits and a format. The kind
    (`assertion`, `index`, `division` or `value`) picks the error's class.

    ```mlir
    kybos.check %positive, "steps is {}, not positive" (%steps) kind value
    ```
  }];
  let arguments = (ins
    I1:$condition,
    StrAttr:$message,
    Variadic<I64>:$details,
    DefaultValuedAttr<Kybos_CheckKind, "CheckKind::Assertion">:$kind);
  let assemblyFormat = [{
    $condition `,` $message (` ` `(` $details^ `)`)? (`kind` $kind^)? attr-dict
  }];
  let hasVerifier = 1;
  let hasCanonicalizeMethod = 1;
}

// Not `Pure`, since it can fail.
def Kybos_PermuteOp : Kybos_Op<"permute"> {
  let summary = "Read one element of a keyed permutation";
  let description = [{
    For each key, this maps the indices below `size` onto themselves in a random
    order. The key is two words that should be random, such as those of
    `kybos.rng.bits`. The launch fails unless `0 <= index < size`.

    ```mlir
    %row = kybos.permute %item of %size key %seed, %stream
    ```
  }];
  let arguments = (ins I64:$index, I64:$size, I64:$seed, I64:$stream);
  let results = (outs I64:$element);
  let assemblyFormat = "$index `of` $size `key` $seed `,` $stream attr-dict";
}

def Kybos_RoundOp : Kybos_Op<"round", [Pure]> {
  let summary = "Round a float to f16 or bf16 at random";
  let description = [{
    Gives one of the two nearest values. It is the one further from zero if
    `bits`, taken as a fraction of 2^32, and the part of a step by which `x` has
    passed the nearer one to zero add up to 1 or more. With random bits, the mean
    of the result is therefore `x`. Infinity counts as the step after the
    largest finite value.

    ```mlir
    %stored = kybos.round %x, %bits : f32 to bf16
    ```
  }];
  let arguments = (ins Kybos_Float:$x, I32:$bits);
  let results = (outs Kybos_Half:$result);
  let assemblyFormat = "$x `,` $bits attr-dict `:` type($x) `to` type($result)";
}

#endif // KYBOS_DIALECT_KERNELOPS_TD
