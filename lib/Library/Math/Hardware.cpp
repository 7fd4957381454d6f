// What a fast kernel uses in f32, on a target whose hardware has functions.

#include "Functions.h"
#include "kybos/Library/Math.h"
#include "kybos/Library/Variates.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/StringSwitch.h"

#include <numbers>

namespace kybos::ir {

template <typename Op>
static Expr approximate(llvm::ArrayRef<Expr> operands) {
  Expr x = operands.front();
  return {x.builder(), Op::create(x.builder(), x.value())};
}

static Expr exponential(llvm::ArrayRef<Expr> operands) {
  return approximate<mlir::math::Exp2Op>(operands[0] * std::numbers::log2e);
}

static Expr logarithm(llvm::ArrayRef<Expr> operands) {
  return approximate<mlir::math::Log2Op>(operands) * std::numbers::ln2;
}

template <Expr (*Function)(Expr, math::Logarithm)>
static Expr withLogarithm(llvm::ArrayRef<Expr> operands) {
  return Function(operands[0], [](Expr x) { return logarithm(x); });
}

MathFunction findHardwareFunction(llvm::StringRef opName) {
  return llvm::StringSwitch<MathFunction>(opName)
      .Case("math.exp", exponential)
      .Case("math.exp2", approximate<mlir::math::Exp2Op>)
      .Case("math.log", logarithm)
      .Case("math.log2", approximate<mlir::math::Log2Op>)
      .Case("math.sin", approximate<mlir::math::SinOp>)
      .Case("math.cos", approximate<mlir::math::CosOp>)
      .Case("math.asinh", withLogarithm<math::asinh>)
      .Case("math.acosh", withLogarithm<math::acosh>)
      .Default(nullptr);
}

std::array<Expr, 2> hardwareNormalPair(Expr radiusWord, Expr angleWord) {
  mlir::Type f32 = radiusWord.builder().getF32Type();
  Expr uniform = toFloat((radiusWord >> 1) | 1, f32) * 0x1p-31;
  // Near 1, the logarithm may have the wrong sign.
  Expr logarithm = math::abs(approximate<mlir::math::Log2Op>(uniform));
  Expr radius = squareRoot(logarithm * (2 * std::numbers::ln2));
  Expr angle = toFloat(angleWord, f32) * (std::numbers::pi * 0x1p-33);
  Expr sine = approximate<mlir::math::SinOp>(angle);
  Expr cosine = approximate<mlir::math::CosOp>(angle);
  return math::aroundCircle(radius, sine, cosine, angleWord);
}

} // namespace kybos::ir
