// The functions that rules are made of. Each builds ops that are not yet
// expanded, so a derivative has the same bits on every device.

#ifndef KYBOS_LIB_GRADIENTS_RULES_FORMULAS_H
#define KYBOS_LIB_GRADIENTS_RULES_FORMULAS_H

#include "Table.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <numbers>

namespace kybos::ir::rules {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();
inline constexpr double rootOfHalf = std::numbers::sqrt2 / 2;
inline constexpr double rootOfTwoPi =
    std::numbers::sqrt2 / std::numbers::inv_sqrtpi;

template <typename Op, typename... Rest>
Expr call(Expr first, Rest... rest) {
  return {first.builder(),
          Op::create(first.builder(), first.value(), rest.value()...)};
}

inline Expr abs(Expr x) { return call<mlir::math::AbsFOp>(x); }
inline Expr exp(Expr x) { return call<mlir::math::ExpOp>(x); }
inline Expr expm1(Expr x) { return call<mlir::math::ExpM1Op>(x); }
inline Expr log(Expr x) { return call<mlir::math::LogOp>(x); }
inline Expr log1p(Expr x) { return call<mlir::math::Log1pOp>(x); }
inline Expr sin(Expr x) { return call<mlir::math::SinOp>(x); }
inline Expr cos(Expr x) { return call<mlir::math::CosOp>(x); }
inline Expr digamma(Expr x) { return call<DigammaOp>(x); }
inline Expr square(Expr x) { return x * x; }

/// 1 or -1, by the sign bit.
inline Expr signOf(Expr x) {
  return call<mlir::math::CopySignOp>(x.like(1), x);
}

/// Builds both, and runs the one that the condition picks.
Expr either(Expr condition, llvm::function_ref<Expr()> ifTrue,
            llvm::function_ref<Expr()> ifFalse);

// Formulas.cpp

Expr trigamma(Expr x);
Expr normalDensity(Expr x);
/// The normal's upper tail over its density.
Expr millsRatio(Expr x);
Expr erfcxSlope(Expr x, Expr erfcx);
/// These take any floats, and give an f64.
Expr gammaDensity(Expr shape, Expr x);
Expr betaDensity(Expr a, Expr b, Expr x);

/// A normal that is cut to [low, high], with every argument in its own standard
/// units and in f64.
struct Truncation {
  Truncation(Expr low, Expr high, Expr z);

  /// How `z` follows each bound while its quantile stays.
  Expr byLow, byHigh;
  /// The density at each bound.
  Expr atLow, atHigh;
};

// Implicit.cpp: how a variate follows a parameter while its quantile stays.
// These take any floats, and give an f64 that is as accurate as their type.

/// The derivative of a standard gamma variate's logarithm by its shape.
Expr gammaLogSlope(Expr shape, Expr logarithm);

enum class BetaShape : uint8_t { First, Second };

/// The derivative of a beta variate's log-odds by one shape. `rest` is 1 - x.
Expr betaLogitSlope(Expr a, Expr b, Expr x, Expr rest, BetaShape shape);

// Noncentral.cpp

/// Of the noncentral chi-square or F distribution.
std::vector<ParameterRules> noncentralRules(bool isF);

} // namespace kybos::ir::rules

#endif // KYBOS_LIB_GRADIENTS_RULES_FORMULAS_H
