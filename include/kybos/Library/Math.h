// Math functions, built from operations that every target rounds alike.

#ifndef KYBOS_LIBRARY_MATH_H
#define KYBOS_LIBRARY_MATH_H

#include "kybos/Library/Expr.h"

namespace kybos::ir {

/// Builds a function's value from its scalar operands.
using MathFunction = Expr (*)(llvm::ArrayRef<Expr> operands);

/// The library's code for the op with this name, such as "math.exp", or null if
/// it has none.
MathFunction findMathFunction(llvm::StringRef opName);

/// The same from a GPU's approximate `math.exp2`, `math.log2`, `math.sin` and
/// `math.cos`, for f32.
MathFunction findHardwareFunction(llvm::StringRef opName);

/// Unless in doubt, `value` compares with `z` as `x` does with the library's
/// `exp(z)`, and as `log(x)` does with any number within the error of `z`.
struct RoughLogarithm {
  Expr value;
  Expr isInDoubt;
};
RoughLogarithm
roughLogarithmBeside(Expr x, Expr z,
                     std::optional<Expr> errorOfZ = std::nullopt);

} // namespace kybos::ir

#endif // KYBOS_LIBRARY_MATH_H
