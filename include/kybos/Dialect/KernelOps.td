#ifndef KYBOS_DIALECT_KERNELOPS_TD
#define KYBOS_DIALECT_KERNELOPS_TD

include "kybos/Dialect/Dialect.td"
include "kybos/Dialect/Interfaces.td"
include "mlir/IR/EnumAttr.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kybos_KernelOp : Kybos_Op<"kernel", [
    AutomaticAllocationScope, FunctionOpInterface, IsolatedFromAbove,
    HasParent<"::mlir::ModuleOp">]> {
  let summary = "A function of an item";
  let description = [{
    A launch calls the kernel once for each item, in any order and at once. The
    first parameter is the item, an `i64`. The second may be the item's own
    `!kybos.rng`. The launch passes the rest: scalars, and memrefs with the
    default layout. Error messages call each by its SSA name, or by its location
    if that is a name. `{kybos.unsigned}` on a parameter or result says how
    callers read an integer.

    A result is a scalar, or a local array (`memref.alloca`) of one dimension.

    `precision = "fast"` allows fused multiply-add, so that results may differ
    between devices. The random words do not change.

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
    OptionalAttr<StrArrayAttr>:$backends);
  let regions = (region SizedRegion<1>:$body);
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
    message shows one of up to two details; `{{` and `}}` are braces. The kind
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

class Kybos_DrawOp<string distribution>
    : Kybos_Op<"rng." # distribution, [Pure, Kybos_DrawOpInterface]> {
  let arguments = (ins Kybos_Rng:$rng, Variadic<AnyType>:$parameters);
  let results = (outs AnyType:$value, Kybos_Rng:$next);
  let assemblyFormat = [{
    $rng (`,` $parameters^)? attr-dict `:`
    custom<DrawType>(ref($parameters), type($parameters), type($value))
  }];
  let hasVerifier = 1;
  let extraClassDefinition = [{
    ::llvm::LogicalResult $cppClass::verify() {
      return verifyDraw(*this, getDistribution(), getValue().getType(),
                        getParameters().getTypes());
    }
  }];
  let extraClassDeclaration = [{
    const Distribution &getDistribution() {
      return ::mlir::cast<DrawOpInterface>(getOperation()).getDistribution();
    }
  }];
}

// A draw whose value and parameters differ in type.
class Kybos_MixedDrawOp<string distribution> : Kybos_DrawOp<distribution> {
  let assemblyFormat = [{
    $rng `,` $parameters attr-dict `:` type($parameters) `->` type($value)
  }];
}

def Kybos_BitsOp : Kybos_DrawOp<"bits"> {
  let summary = "Draw 32 or 64 random bits";
  let description = [{
    Returns the value and the stream that follows it. Like every draw it is pure:
    drawing twice from one stream value gives the same number twice.

    ```mlir
    %word, %next = kybos.rng.bits %rng : i32
    ```
  }];
}

def Kybos_UniformOp : Kybos_DrawOp<"uniform"> {
  let summary = "Draw a uniform f32 or f64";
  let description = [{
    The value lies in [0, 1), or in [low, high) if those are given. The launch
    fails unless `low <= high` and their difference is finite.

    ```mlir
    %u, %next = kybos.rng.uniform %rng : f32
    %v, %last = kybos.rng.uniform %next, %low, %high : f64
    ```
  }];
}

def Kybos_NormalOp : Kybos_DrawOp<"normal"> {
  let summary = "Draw a normal f32 or f64";
  let description = [{
    The value is standard, or has the given `loc` and `scale`. The launch fails
    unless both are finite and `scale` is not negative.

    ```mlir
    %z, %next = kybos.rng.normal %rng : f32
    %x, %last = kybos.rng.normal %next, %loc, %scale : f64
    ```
  }];
}

def Kybos_ExponentialOp : Kybos_DrawOp<"exponential"> {
  let summary = "Draw an exponential f32 or f64";
  let description = [{
    The mean is 1, or the given `scale`. The launch fails unless that is finite
    and not negative.

    ```mlir
    %wait, %next = kybos.rng.exponential %rng, %scale : f32
    ```
  }];
}

def Kybos_IntegersOp : Kybos_DrawOp<"integers"> {
  let summary = "Draw an unbiased i32 or i64";
  let description = [{
    Every value in [low, high) is equally likely. The bounds are signed, and the
    launch fails unless `low < high`.

    ```mlir
    %die, %next = kybos.rng.integers %rng, %one, %seven : i32
    ```
  }];
}

def Kybos_BernoulliOp : Kybos_MixedDrawOp<"bernoulli"> {
  let summary = "Draw true with a given probability";
  let description = [{
    The chance is exactly `p`, an f32 or an f64, however small that is. The
    launch fails unless it is from 0 to 1.

    ```mlir
    %kept, %next = kybos.rng.bernoulli %rng, %p : f32 -> i1
    ```
  }];
}

def Kybos_GammaOp : Kybos_DrawOp<"gamma"> {
  let summary = "Draw an f32 or f64 from a gamma distribution";
  let description = [{
    The launch fails unless `shape` and `scale` are finite and not negative.

    ```mlir
    %x, %next = kybos.rng.gamma %rng, %shape, %scale : f32
    ```
  }];
}

def Kybos_BetaOp : Kybos_DrawOp<"beta"> {
  let summary = "Draw an f32 or f64 from a beta distribution";
  let description = [{
    The launch fails unless `a` and `b` are finite and positive.

    ```mlir
    %x, %next = kybos.rng.beta %rng, %a, %b : f64
    ```
  }];
}

def Kybos_PoissonOp : Kybos_MixedDrawOp<"poisson"> {
  let summary = "Draw a count from a Poisson distribution";
  let description = [{
    The launch fails unless the mean `lam` is from 0 to 2^62.

    ```mlir
    %arrivals, %next = kybos.rng.poisson %rng, %lam : f64 -> i64
    ```
  }];
}

def Kybos_BinomialOp : Kybos_MixedDrawOp<"binomial"> {
  let summary = "Draw the count of successes in `n` trials";
  let description = [{
    The launch fails if `n` is negative, or unless `p` is from 0 to 1.

    ```mlir
    %successes, %next = kybos.rng.binomial %rng, %n, %p : i64, f64 -> i64
    ```
  }];
}

def Kybos_PermuteOp : Kybos_Op<"permute", [Pure]> {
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

#endif // KYBOS_DIALECT_KERNELOPS_TD
