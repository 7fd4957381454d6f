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

// A function of `scipy.special`, under its name there.
class Kybos_SpecialOp<string mnemonic, list<string> names, string brief,
                      string meaning>
    : Kybos_Op<"special." # mnemonic, [Pure, SameOperandsAndResultType]> {
  let summary = brief;
  let description = meaning # "\n\n```mlir\n%result = kybos.special." #
                    mnemonic # " %" # !interleave(names, ", %") #
                    " : f64\n```\n";
  let arguments = !dag(ins, !listsplat(Kybos_Float, !size(names)), names);
  let results = (outs Kybos_Float:$result);
  let assemblyFormat = "$" # !interleave(names, " `,` $") #
                       " attr-dict `:` type($result)";
}

def Kybos_NdtrOp : Kybos_SpecialOp<"ndtr", ["x"],
  "The standard normal distribution function",
  "The chance that a standard normal is below `x`.">;
def Kybos_LogNdtrOp : Kybos_SpecialOp<"log_ndtr", ["x"],
  "The logarithm of `kybos.special.ndtr`",
  "It stays accurate where `kybos.special.ndtr` underflows or rounds to 1.">;
def Kybos_NdtriOp : Kybos_SpecialOp<"ndtri", ["p"],
  "The standard normal quantile",
  "The inverse of `kybos.special.ndtr`. It is NaN outside [0, 1].">;
def Kybos_ErfInvOp : Kybos_SpecialOp<"erfinv", ["y"],
  "The inverse of `math.erf`",
  "It is NaN outside [-1, 1].">;
def Kybos_ErfcInvOp : Kybos_SpecialOp<"erfcinv", ["y"],
  "The inverse of `math.erfc`",
  "It is NaN outside [0, 2].">;
def Kybos_ErfcxOp : Kybos_SpecialOp<"erfcx", ["x"],
  "The scaled complementary error function",
  "`exp(x * x) * erfc(x)`, which does not underflow for a large `x`.">;
def Kybos_GammaFunctionOp : Kybos_SpecialOp<"gamma", ["x"],
  "The gamma function",
  "It is infinite at zero, with that zero's sign, and NaN at negative integers.">;
def Kybos_GammaLnOp : Kybos_SpecialOp<"gammaln", ["x"],
  "The logarithm of the gamma function's magnitude",
  "It is infinite at zero and at negative integers.">;
def Kybos_DigammaOp : Kybos_SpecialOp<"digamma", ["x"],
  "The derivative of `kybos.special.gammaln`",
  "It is infinite at zero, and NaN at negative integers.">;
def Kybos_BetaLnOp : Kybos_SpecialOp<"betaln", ["a", "b"],
  "The logarithm of the beta function's magnitude",
  "`gammaln(a) + gammaln(b) - gammaln(a + b)`, without that sum's cancellation.">;
def Kybos_GammaIncOp : Kybos_SpecialOp<"gammainc", ["a", "x"],
  "The regularized lower incomplete gamma function",
  "The chance that a gamma variate of shape `a` is below `x`.">;
def Kybos_GammaIncCOp : Kybos_SpecialOp<"gammaincc", ["a", "x"],
  "The regularized upper incomplete gamma function",
  "The chance that a gamma variate of shape `a` is above `x`.">;
def Kybos_BetaIncOp : Kybos_SpecialOp<"betainc", ["a", "b", "x"],
  "The regularized incomplete beta function",
  "The chance that a beta variate of shapes `a` and `b` is below `x`.">;
def Kybos_ExpitOp : Kybos_SpecialOp<"expit", ["x"],
  "The logistic function",
  "`1 / (1 + exp(-x))`.">;
def Kybos_LogitOp : Kybos_SpecialOp<"logit", ["p"],
  "The inverse of `kybos.special.expit`",
  "`log(p / (1 - p))`. It is NaN outside [0, 1].">;
def Kybos_XLogYOp : Kybos_SpecialOp<"xlogy", ["x", "y"],
  "A number times a logarithm",
  "`x * log(y)`, or 0 if `x` is 0 and `y` is not NaN.">;
def Kybos_LogAddExpOp : Kybos_SpecialOp<"logaddexp", ["x", "y"],
  "The logarithm of a sum of two exponentials",
  "`log(exp(x) + exp(y))`, without overflow.">;
def Kybos_I0Op : Kybos_SpecialOp<"i0", ["x"],
  "The modified Bessel function of the first kind and order 0",
  "It overflows only if its value does.">;
def Kybos_I0eOp : Kybos_SpecialOp<"i0e", ["x"],
  "`kybos.special.i0`, scaled",
  "`exp(-abs(x)) * i0(x)`.">;
def Kybos_I1Op : Kybos_SpecialOp<"i1", ["x"],
  "The modified Bessel function of the first kind and order 1",
  "It overflows only if its value does.">;
def Kybos_I1eOp : Kybos_SpecialOp<"i1e", ["x"],
  "`kybos.special.i1`, scaled",
  "`exp(-abs(x)) * i1(x)`.">;

#endif // KYBOS_DIALECT_MATHOPS_TD
