// Index arithmetic, and loops over arrays.

#ifndef KYBOS_LIB_IMPORT_LOOPBUILDER_H
#define KYBOS_LIB_IMPORT_LOOPBUILDER_H

#include "kybos/Import/Passes.h"

namespace kybos::ir {

using Values = llvm::SmallVector<mlir::Value>;

/// "exact" or "fast", on a linalg op or a parallel loop.
inline constexpr llvm::StringLiteral precisionAttrName = "kybos.precision";
/// On an scf.parallel: the op that it came from, which names its kernel.
inline constexpr llvm::StringLiteral originAttrName = "kybos.origin";

/// Reads an op's precision, and reports one that is unknown.
llvm::FailureOr<bool> isFast(mlir::Operation *op);

/// Whether an op is in a kernel, or in something that will become one.
bool isOnDevice(mlir::Operation *op);

/// The ops of these kinds, each before those that it holds or precedes.
template <typename... Ops>
llvm::SmallVector<mlir::Operation *> collect(mlir::Operation *root) {
  llvm::SmallVector<mlir::Operation *> ops;
  root->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
    if (mlir::isa<Ops...>(op))
      ops.push_back(op);
  });
  return ops;
}

/// All values have the type `index`. Constants fold, so that static shapes stay
/// static.
class LoopBuilder : public mlir::ImplicitLocOpBuilder {
public:
  /// Inserts before the op, with its location.
  explicit LoopBuilder(mlir::Operation *op)
      : ImplicitLocOpBuilder(op->getLoc(), op) {}

  mlir::Value constant(int64_t number);
  mlir::Value materialize(mlir::OpFoldResult number);
  mlir::Value add(mlir::Value lhs, mlir::Value rhs);
  mlir::Value subtract(mlir::Value lhs, mlir::Value rhs);
  mlir::Value multiply(mlir::Value lhs, mlir::Value rhs);
  /// These three are unsigned.
  mlir::Value divide(mlir::Value lhs, mlir::Value rhs);
  mlir::Value divideUp(mlir::Value lhs, mlir::Value rhs);
  mlir::Value minimum(mlir::Value lhs, mlir::Value rhs);
  mlir::Value compare(mlir::arith::CmpIPredicate predicate, mlir::Value lhs,
                      mlir::Value rhs);
  /// Between `index` and an integer type. Any other value is left as it is.
  mlir::Value convert(mlir::Value value, mlir::Type type);

  /// Fails the program if the product does not fit.
  mlir::Value product(mlir::ValueRange extents);
  /// Row-major order.
  mlir::Value linearize(mlir::ValueRange indices, mlir::ValueRange extents);
  Values delinearize(mlir::Value position, mlir::ValueRange extents);
  Values extentsOf(mlir::Value array);

  void check(mlir::Value condition, CheckKind kind, const llvm::Twine &message,
             mlir::ValueRange details = {});

  /// Nested loops with a step of 1. The body gives the next state.
  Values
  forEach(mlir::ValueRange begins, mlir::ValueRange ends,
          mlir::ValueRange state,
          llvm::function_ref<Values(mlir::ValueRange indices, mlir::ValueRange)>
              body);
  mlir::scf::ParallelOp
  forAll(llvm::StringRef origin, mlir::ValueRange extents,
         llvm::function_ref<void(mlir::ValueRange indices)> body);

  /// Clones a block's ops, and gives what its terminator was passed.
  Values inlineBlock(mlir::Block &block, mlir::ValueRange arguments);

  /// Element by element, in parallel. The shapes must be equal.
  void copyElements(mlir::Value source, mlir::Value target);
  /// A new, whole array with the same elements.
  mlir::Value snapshot(mlir::Value array);
};

} // namespace kybos::ir

#endif // KYBOS_LIB_IMPORT_LOOPBUILDER_H
