// Writes the body of a kernel for a vector of items.

#ifndef KYBOS_LIB_TARGET_CPU_VECTORIZER_H
#define KYBOS_LIB_TARGET_CPU_VECTORIZER_H

#include "Accesses.h"
#include "DrawsAhead.h"
#include "LaneUse.h"
#include "SharedDigits.h"
#include "StoredColumns.h"
#include "kybos/Target/LLVM/Memory.h"

namespace kybos::ir {

/// Whether the op only computes, as those that make up a sampler do.
bool onlyComputes(mlir::Operation *op);

/// Moves there the arithmetic that nothing else uses.
void sinkIntoRareBranches(mlir::Operation *kernel);

class Vectorizer {
public:
  Vectorizer(const Lanes &lanes, Group &group, const VectorPhilox &philox,
             ConstantPool &constants, llvm::DenseSet<mlir::Value> varying,
             bool mayFuse)
      : values(lanes, std::move(varying), mayFuse),
        accesses(lanes, values, group), ahead(lanes, values, group, philox),
        builder(lanes.builder), lanes(lanes), group(group), philox(philox),
        constants(constants) {}

  /// Gives the terminator's operands.
  Exprs lowerRegion(mlir::Region &region);

  LaneValues values;
  Accesses accesses;
  DrawsAhead ahead;
  /// For a body whose lanes hold consecutive items.
  std::optional<SharedDigits> sharedDigits;
  std::optional<StoredColumns> columns;
  /// For a kernel with uneven loops. In the body that runs first, they count
  /// their idle lanes, and in the stepped one they can be paused.
  const LaneUse *use = nullptr;
  Loops uneven;
  const SteppedKernel *stepped = nullptr;
  /// These end too soon to need a look at whether the launch is stopping.
  Loops shortLoops;

private:
  void lowerOp(mlir::Operation *op);
  void lowerAccess(mlir::Operation *op, llvm::function_ref<void()> plainly);
  void lowerPhilox(PhiloxOp op);
  void lowerSharedDigit(SharedDigitOp op);
  void lowerCheck(CheckOp check);
  void lowerUniformIf(mlir::scf::IfOp choice);
  void lowerDivergentIf(mlir::scf::IfOp choice);
  void lowerWhile(mlir::scf::WhileOp loop);
  void lowerPausable(mlir::scf::WhileOp loop);

  static bool runsLaneByLane(mlir::Region &side);
  /// Gives the side's results in its live lanes, and `others` in the rest.
  Exprs lowerLaneByLane(mlir::Region &side, llvm::ArrayRef<Expr> others);
  Exprs copyScalars(mlir::Block &block, mlir::IRMapping &scalars);

  /// Up to how many lanes are quicker one at a time. It may be 0.
  unsigned countFewLanes(mlir::Region &side) const;
  /// Gives the side's results in its live lanes, and `others` in the rest.
  Exprs lowerFewLanes(mlir::Region &side, llvm::ArrayRef<Expr> others);

  Exprs startLoop(mlir::scf::WhileOp loop);
  std::pair<Expr, Exprs> lowerTest(mlir::scf::WhileOp loop,
                                   llvm::ArrayRef<Expr> carried);
  Exprs lowerTrip(mlir::scf::WhileOp loop, llvm::ArrayRef<Expr> carried);
  void enterPhase(mlir::ValueRange arguments, llvm::ArrayRef<Expr> carried);

  Expr maskWhere(Expr condition);
  Exprs pack(mlir::ValueRange destinations, llvm::ArrayRef<Expr> sources);
  Exprs unpack(mlir::ValueRange destinations, llvm::ArrayRef<Expr> packed);
  /// `signs` agree with the mask in the lanes that matter.
  Exprs blend(Expr mask, llvm::ArrayRef<Expr> ifSet,
              llvm::ArrayRef<Expr> otherwise,
              std::optional<Expr> signs = std::nullopt);
  Exprs zeros(mlir::ValueRange destinations);

  mlir::ImplicitLocOpBuilder &builder;
  const Lanes &lanes;
  Group &group;
  const VectorPhilox &philox;
  ConstantPool &constants;
  /// Whether the mask is known to hold one lane.
  bool isOneLane = false;
};

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_CPU_VECTORIZER_H
