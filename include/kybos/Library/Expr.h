// Operators that build IR, so that library code reads as arithmetic.

#ifndef KYBOS_LIBRARY_EXPR_H
#define KYBOS_LIBRARY_EXPR_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <concepts>

namespace kybos::ir {

/// A scalar or vector value and the builder that extends it. Each operator
/// emits one `arith` op of the operands' type and never folds. Integers are
/// signless, so the operations that depend on a sign are named functions.
class Expr {
public:
  Expr() = default;
  Expr(mlir::ImplicitLocOpBuilder &builder, mlir::Value value)
      : owner(&builder), ssaValue(value) {}

  operator mlir::Value() const { return ssaValue; }
  mlir::Value value() const { return ssaValue; }
  mlir::ImplicitLocOpBuilder &builder() const { return *owner; }

  mlir::Type type() const { return ssaValue.getType(); }
  mlir::Type elementType() const { return mlir::getElementTypeOrSelf(type()); }
  unsigned width() const { return elementType().getIntOrFloatBitWidth(); }
  bool isFloat() const { return mlir::isa<mlir::FloatType>(elementType()); }
  bool isVector() const { return mlir::isa<mlir::VectorType>(type()); }

  /// A constant of this value's type. A float rounds to nearest, and an integer
  /// keeps its low bits.
  template <typename T>
    requires std::is_arithmetic_v<T>
  Expr like(T number) const;

private:
  mlir::ImplicitLocOpBuilder *owner = nullptr;
  mlir::Value ssaValue;
};

using Exprs = llvm::SmallVector<Expr, 4>;

Exprs wrap(mlir::ImplicitLocOpBuilder &builder, mlir::ValueRange values);
llvm::SmallVector<mlir::Value> unwrap(llvm::ArrayRef<Expr> exprs);

Expr floatConstant(mlir::ImplicitLocOpBuilder &builder, mlir::Type type,
                   double number);
Expr intConstant(mlir::ImplicitLocOpBuilder &builder, unsigned width,
                 uint64_t bits);
/// A scalar or a splat, whose elements have the low bits of `bits`.
Expr intConstant(mlir::ImplicitLocOpBuilder &builder, mlir::Type type,
                 uint64_t bits);

template <typename T>
  requires std::is_arithmetic_v<T>
Expr Expr::like(T number) const {
  if (isFloat())
    return floatConstant(*owner, type(), static_cast<double>(number));
  return intConstant(*owner, type(), static_cast<uint64_t>(number));
}

/// Declares `name(Expr, Expr)`, and lets a number stand on either side.
#define KYBOS_EXPR_BINARY(name)                                                \
  Expr name(Expr lhs, Expr rhs);                                               \
  template <typename T>                                                        \
    requires std::is_arithmetic_v<T>                                           \
  Expr name(Expr lhs, T rhs) {                                                 \
    return name(lhs, lhs.like(rhs));                                           \
  }                                                                            \
  template <typename T>                                                        \
    requires std::is_arithmetic_v<T>                                           \
  Expr name(T lhs, Expr rhs) {                                                 \
    return name(rhs.like(lhs), rhs);                                           \
  }

KYBOS_EXPR_BINARY(operator+)
KYBOS_EXPR_BINARY(operator-)
KYBOS_EXPR_BINARY(operator*)
/// Floats only. Every target rounds it correctly, some of them slowly.
KYBOS_EXPR_BINARY(operator/)
KYBOS_EXPR_BINARY(operator&)
KYBOS_EXPR_BINARY(operator|)
KYBOS_EXPR_BINARY(operator^)
/// A shift's amount must be below the width wherever the result is used.
KYBOS_EXPR_BINARY(operator<<)
/// Shifts zeros in.
KYBOS_EXPR_BINARY(operator>>)
KYBOS_EXPR_BINARY(shiftRightSigned)
/// Floats compare as in C, and integers as signed.
KYBOS_EXPR_BINARY(operator<)
KYBOS_EXPR_BINARY(operator<=)
KYBOS_EXPR_BINARY(operator>)
KYBOS_EXPR_BINARY(operator>=)
KYBOS_EXPR_BINARY(equal)
KYBOS_EXPR_BINARY(notEqual)
KYBOS_EXPR_BINARY(unsignedLess)
KYBOS_EXPR_BINARY(unsignedMin)
KYBOS_EXPR_BINARY(signedMin)
KYBOS_EXPR_BINARY(signedMax)
/// The high half of the unsigned product.
KYBOS_EXPR_BINARY(multiplyHigh)

#undef KYBOS_EXPR_BINARY

Expr operator-(Expr operand);
Expr operator~(Expr operand);

Expr select(Expr condition, Expr ifTrue, Expr ifFalse);
/// Every target rounds it correctly, some of them slowly.
Expr squareRoot(Expr operand);

/// Reinterprets a float as the integer of its width, and back.
Expr toBits(Expr number);
Expr fromBits(Expr bits);
/// Changes an integer's width, by truncation if it shrinks.
Expr resizeUnsigned(Expr integer, unsigned width);
Expr resizeSigned(Expr integer, unsigned width);
/// Rounds a signed integer to nearest.
Expr toFloat(Expr integer, mlir::Type type);
/// Truncates to a signed integer, which must fit wherever the result is used.
Expr toInteger(Expr number, unsigned width);

/// Reads a constant table. The index must be in range.
Expr lookup(mlir::DenseElementsAttr table, Expr index);

/// Runs one side. A vector skips a side that none of its lanes takes, so this
/// is the way to keep a rare case off the common path.
Exprs branch(Expr condition, llvm::function_ref<Exprs()> ifTrue,
             llvm::function_ref<Exprs()> ifFalse);

/// Applies `step` to the state for as long as `condition` holds.
Exprs repeatWhile(llvm::ArrayRef<Expr> state,
                  llvm::function_ref<Expr(llvm::ArrayRef<Expr>)> condition,
                  llvm::function_ref<Exprs(llvm::ArrayRef<Expr>)> step);

/// A loop with its test in the middle. `test` says whether to go on, and gives
/// the values that go to `step` or are the results; `step` gives the next
/// state.
Exprs repeatInPhases(
    mlir::ImplicitLocOpBuilder &builder, llvm::ArrayRef<Expr> state,
    llvm::function_ref<std::pair<Expr, Exprs>(llvm::ArrayRef<Expr>)> test,
    llvm::function_ref<Exprs(llvm::ArrayRef<Expr>)> step);

} // namespace kybos::ir

#endif // KYBOS_LIBRARY_EXPR_H
