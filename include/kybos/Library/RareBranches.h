// Marks the branches that chance alone sends an item down, and so seldom that a
// vector has hardly ever more than one such lane.

#ifndef KYBOS_LIBRARY_RAREBRANCHES_H
#define KYBOS_LIBRARY_RAREBRANCHES_H

#include "kybos/Library/Expr.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace kybos::ir {

/// As with a source's loops, the mark is a name on the location. Only speed
/// depends on it.
inline constexpr llvm::StringLiteral rareBranchName = "rare";

inline bool isRareBranch(mlir::Operation *branch) {
  auto name = mlir::dyn_cast<mlir::NameLoc>(branch->getLoc());
  return name && name.getName() == rareBranchName;
}

/// `usual`, unless `isUnlucky`: then what `rare` builds.
inline Expr unlessUnlucky(Expr usual, Expr isUnlucky,
                          llvm::function_ref<Expr()> rare) {
  Expr result = branch(
      isUnlucky, [&] { return Exprs{rare()}; },
      [&] { return Exprs{usual}; })[0];
  mlir::Operation *op = result.value().getDefiningOp();
  op->setLoc(mlir::NameLoc::get(usual.builder().getStringAttr(rareBranchName),
                                op->getLoc()));
  return result;
}

inline constexpr llvm::StringLiteral predictableName = "predictable";

inline bool isPredictable(mlir::Operation *select) {
  auto name = mlir::dyn_cast<mlir::NameLoc>(select->getLoc());
  return name && name.getName() == predictableName;
}

/// A select whose condition a processor could guess, and so not wait for.
inline Expr nearlyAlways(Expr condition, Expr usual, Expr otherwise) {
  mlir::ImplicitLocOpBuilder &builder = usual.builder();
  auto place = mlir::NameLoc::get(builder.getStringAttr(predictableName),
                                  builder.getLoc());
  return {builder, mlir::arith::SelectOp::create(builder, place, condition,
                                                 usual, otherwise)};
}

} // namespace kybos::ir

#endif // KYBOS_LIBRARY_RAREBRANCHES_H
