// Marks the branches that chance alone sends an item down, and so seldom that a
// vector has hardly ever more than one such lane.

#ifndef KYBOS_LIBRARY_RAREBRANCHES_H
#define KYBOS_LIBRARY_RAREBRANCHES_H

#include "kybos/Library/Expr.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace kybos::ir {

/// A mark is a name on the location, which MLIR's patterns keep when they
/// rebuild an op, as they do not keep attributes. Only speed depends on one.
inline bool hasMark(mlir::Operation *op, llvm::StringRef mark) {
  auto name = mlir::dyn_cast<mlir::NameLoc>(op->getLoc());
  return name && name.getName() == mark;
}

inline mlir::Location withMark(mlir::Location place, llvm::StringRef mark) {
  return mlir::NameLoc::get(mlir::StringAttr::get(place.getContext(), mark),
                            place);
}

inline constexpr llvm::StringLiteral rareBranchName = "rare";

inline bool isRareBranch(mlir::Operation *branch) {
  return hasMark(branch, rareBranchName);
}

/// `usual`, unless `isUnlucky`: then what `rare` builds.
inline Expr unlessUnlucky(Expr usual, Expr isUnlucky,
                          llvm::function_ref<Expr()> rare) {
  Expr result = branch(
      isUnlucky, [&] { return Exprs{rare()}; },
      [&] { return Exprs{usual}; })[0];
  mlir::Operation *op = result.value().getDefiningOp();
  op->setLoc(withMark(op->getLoc(), rareBranchName));
  return result;
}

inline constexpr llvm::StringLiteral predictableName = "predictable";

inline bool isPredictable(mlir::Operation *select) {
  return hasMark(select, predictableName);
}

/// A select whose condition a processor could guess, and so not wait for.
inline Expr nearlyAlways(Expr condition, Expr usual, Expr otherwise) {
  mlir::ImplicitLocOpBuilder &builder = usual.builder();
  mlir::Location place = withMark(builder.getLoc(), predictableName);
  return {builder, mlir::arith::SelectOp::create(builder, place, condition,
                                                 usual, otherwise)};
}

} // namespace kybos::ir

#endif // KYBOS_LIBRARY_RAREBRANCHES_H
