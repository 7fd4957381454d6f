// The partial derivatives of single ops, which every mode shares.

#ifndef KYBOS_LIB_GRADIENTS_RULES_H
#define KYBOS_LIB_GRADIENTS_RULES_H

#include "kybos/Dialect/Dialect.h"
#include "kybos/Library/Expr.h"

namespace kybos::ir {

/// The type of a float's derivative: its own, but f32 for f16 and bf16.
mlir::Type derivativeType(mlir::Type type);

/// Converts a number to the type of the derivative of a `type`.
Expr asDerivativeOf(Expr derivative, mlir::Type type);

/// Any scalar as an f64. An i1 is 0 or 1.
Expr toDouble(Expr number, bool isUnsigned = false);

/// How a result changes with one operand. Multiplying is its own transpose, so
/// this carries a tangent forward and an adjoint back.
struct Partial {
  /// Left out for 1.
  Expr factor;
  /// Where this is false, the product is zero whatever its terms are. Left out
  /// for true.
  Expr gate;
  /// Whether the factor can be infinite or NaN where the result is finite.
  bool isSingular = false;

  /// Multiplies, in the factor's type if there is one. A zero stays zero at a
  /// singular point.
  Expr apply(Expr derivative) const;
  /// The same, but a zero in either term gives zero wherever it occurs.
  Expr applyGuarded(Expr derivative) const;
};

/// What an op's first result does when one operand changes.
enum class Dependence : uint8_t {
  /// Nothing.
  None,
  /// It follows, and `partialOf` says how.
  Smooth,
  /// It stays, but its chance changes, and `scoreOf` says how.
  Scored,
  Jump,
  /// The operand moves an edge of the support of a draw that is held fixed.
  MovingEdge,
  NoRule,
};

/// For a float operand of an op that has no regions and uses no memory.
Dependence dependenceOf(mlir::Operation *op, unsigned operand,
                        GradientMethod method);

/// Whether a smooth dependence keeps a sample's quantile without following its
/// sampler. Like a score, that is right only for an independent draw.
bool isImplicit(mlir::Operation *op, unsigned operand);

/// Builds a smooth dependence's partial derivative, from values that stand for
/// the op's operands and its first result.
Partial partialOf(mlir::Operation *op, unsigned operand,
                  llvm::ArrayRef<Expr> operands, Expr result);

/// The same for the logarithm of the chance of a scored draw's value. The
/// factor is an f64.
Partial scoreOf(mlir::Operation *draw, unsigned operand,
                llvm::ArrayRef<Expr> operands, Expr value);

} // namespace kybos::ir

#endif // KYBOS_LIB_GRADIENTS_RULES_H
