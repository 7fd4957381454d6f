// What each value of a kernel has become in its vector form.

#ifndef KYBOS_LIB_TARGET_CPU_LANEVALUES_H
#define KYBOS_LIB_TARGET_CPU_LANEVALUES_H

#include "Lanes.h"
#include "llvm/ADT/ScopedHashTable.h"

namespace kybos::ir {

/// If the guard holds, lane `i` has the value `base + i * stride`. All three
/// are scalars.
struct Linear {
  Expr base;
  Expr stride;
  Expr guard;
  /// How many ops must be rebuilt to get the vector.
  unsigned depth = 0;
  /// Known when compiling: the guard holds, and the stride is 1.
  bool countsLanes = false;
};

class LaneValues {
  using Vectors = llvm::ScopedHashTable<mlir::Value, Expr>;

public:
  LaneValues(const Lanes &lanes, llvm::DenseSet<mlir::Value> varying,
             bool mayFuse)
      : mayFuse(mayFuse), lanes(lanes), varying(std::move(varying)) {}

  /// Forgets, when it ends, the vectors that were built on demand within it.
  /// Every new region needs one.
  class Region {
  public:
    explicit Region(LaneValues &values) : scope(values.onDemand) {}

  private:
    Vectors::ScopeTy scope;
  };

  bool isVarying(mlir::Value value) const { return varying.contains(value); }

  /// A vector if the value varies, and otherwise a scalar.
  Expr get(mlir::Value value);
  Expr getVector(mlir::Value value) { return lanes.splat(get(value)); }
  std::optional<Linear> getLinear(mlir::Value value) const;

  void set(mlir::Value value, Expr lowered) { known[value] = lowered; }
  void set(mlir::ValueRange values, llvm::ArrayRef<Expr> lowered);
  void setLinear(mlir::Value value, Linear form) { linear[value] = form; }
  void setItem(mlir::Value item, Expr first);

  /// Lowers an op that works lane by lane and has no effect. A linear result is
  /// built as a vector only where one is needed, so that the common path of an
  /// access holds scalar arithmetic alone.
  void lowerPure(mlir::Operation *op);

  const bool mayFuse;

private:
  Exprs build(mlir::Operation *op);
  llvm::SmallVector<Linear, 2> findLinearResults(mlir::Operation *op) const;
  Expr lastLane(Expr base, Expr stride) const;
  Expr staysBelow(const Linear &index, Expr extent) const;

  const Lanes &lanes;
  llvm::DenseSet<mlir::Value> varying;
  llvm::DenseMap<mlir::Value, Expr> known;
  llvm::DenseMap<mlir::Value, Linear> linear;
  Vectors onDemand;
};

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_CPU_LANEVALUES_H
