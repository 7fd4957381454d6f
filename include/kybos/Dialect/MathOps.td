// Math functions that MLIR's `math` dialect lacks. None has a folder, since the
// host's arithmetic would not give the library's bits.

#ifndef KYBOS_DIALECT_MATHOPS_TD
#define KYBOS_DIALECT_MATHOPS_TD

include "kybos/Dialect/Dialect.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kybos_HypotOp : Kybos_Op<"hypot", [Pure, SameOperandsAndResultType]> {
  let summary = "The length of the vector (x, y)";
  let description = [{
    The square root of `x * x + y * y`, computed so that it overflows or
    underflows only if the result does. It is infinite if either operand is,
    even if the other is NaN.

    ```mlir
    %length = kybos.hypot %x, %y : f32
    ```
  }];
  let arguments = (ins Kybos_Float:$x, Kybos_Float:$y);
  let results = (outs Kybos_Float:$result);
  let assemblyFormat = "$x `,` $y attr-dict `:` type($result)";
}

#endif // KYBOS_DIALECT_MATHOPS_TD
