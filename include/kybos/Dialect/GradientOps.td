// Asking for a derivative, and keeping a value out of one.

#ifndef KYBOS_DIALECT_GRADIENTOPS_TD
#define KYBOS_DIALECT_GRADIENTOPS_TD

include "kybos/Dialect/Dialect.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kybos_GradientMode : I32EnumAttr<"GradientMode", "how a derivative runs", [
    I32EnumAttrCase<"Forward", 0, "forward">,
    I32EnumAttrCase<"Reverse", 1, "reverse">,
    I32EnumAttrCase<"Product", 2, "product">]> {
  let cppNamespace = "::kybos::ir";
}

def Kybos_GradientMethod : I32EnumAttr<"GradientMethod",
                                       "how a derivative treats draws", [
    I32EnumAttrCase<"Pathwise", 0, "pathwise">,
    I32EnumAttrCase<"Score", 1, "score">]> {
  let cppNamespace = "::kybos::ir";
}

def Kybos_GradientOp : Kybos_Op<"gradient", [
    Symbol, HasParent<"::mlir::ModuleOp">,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Ask for a kernel that also gives another's derivatives";
  let description = [{
    `--kybos-differentiate` replaces it by a kernel of its name. `wrt` lists the
    inputs, which are floats or arrays of floats, by their positions among the
    parameters that a launch passes. With `results`, the kernel is taken to have
    only those. The mode is `forward`, which is the default, `reverse` or `product`.
    The method is `pathwise`, which is the default, or `score`.
    [derivatives.md](derivatives.md) gives the new kernel's parameters and results.

    ```mlir
    kybos.gradient @greeks of @price wrt [0, 2] results [1] method score
    ```
  }];
  let arguments = (ins
    SymbolNameAttr:$sym_name,
    FlatSymbolRefAttr:$kernel,
    DenseI64ArrayAttr:$inputs,
    OptionalAttr<DenseI64ArrayAttr>:$outputs,
    DefaultValuedAttr<Kybos_GradientMode, "GradientMode::Forward">:$mode,
    DefaultValuedAttr<Kybos_GradientMethod, "GradientMethod::Pathwise">:$method);
  let assemblyFormat = [{
    $sym_name `of` $kernel `wrt` $inputs (`results` $outputs^)?
    (`mode` $mode^)? (`method` $method^)? attr-dict
  }];
}

def Kybos_StopGradientOp
    : Kybos_Op<"stop_gradient", [Pure, SameOperandsAndResultType]> {
  let summary = "Treat a value as a constant in derivatives";
  let description = [{
    The result is the operand. No derivative passes through it, and no jump before
    or after it is reported on its account.

    ```mlir
    %fixed = kybos.stop_gradient %x : f64
    ```
  }];
  let arguments = (ins Kybos_Float:$x);
  let results = (outs Kybos_Float:$result);
  let assemblyFormat = "$x attr-dict `:` type($result)";
}

def Kybos_ScoredOp : Kybos_Op<"scored", [Pure, AllTypesMatch<["value", "result"]>]> {
  let summary = "Give the chance of a discrete value that the kernel drew itself";
  let description = [{
    The result is the first operand. The second is the logarithm of the chance
    that it had, and a derivative adds that operand's own as a score. So a sampler
    that is written as kernel code has derivatives, if it chooses the value from
    weights that have passed through `kybos.stop_gradient`.

    ```mlir
    %chosen = kybos.scored %index, %logChance : i64, f64
    ```
  }];
  let arguments = (ins AnyTypeOf<[I1, I8, I16, I32, I64]>:$value,
                       Kybos_Float:$logChance);
  let results = (outs AnyTypeOf<[I1, I8, I16, I32, I64]>:$result);
  let assemblyFormat = [{
    $value `,` $logChance attr-dict `:` type($value) `,` type($logChance)
  }];
}

#endif // KYBOS_DIALECT_GRADIENTOPS_TD
