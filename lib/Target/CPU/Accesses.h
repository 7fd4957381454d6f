// Loads and stores for a vector of items.

#ifndef KYBOS_LIB_TARGET_CPU_ACCESSES_H
#define KYBOS_LIB_TARGET_CPU_ACCESSES_H

#include "Group.h"
#include "LaneValues.h"
#include "PendingAdds.h"
#include "kybos/Dialect/Dialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace kybos::ir {

/// A load needs no mask, since its index is safe in every lane. A local array
/// holds one vector for each of its elements.
class Accesses {
public:
  Accesses(const Lanes &lanes, LaneValues &values, const Group &group)
      : lanes(lanes), values(values), group(group) {}

  void allocate(mlir::memref::AllocaOp local);
  /// A variable's first store fills the idle lanes too. They then hold what the
  /// storing op made of their garbage, such as a safe index or divisor.
  void allocateVariable(mlir::memref::AllocaOp local);
  Expr loadLocal(mlir::Value local, Expr index);
  void storeLocal(Expr value, mlir::Value local, Expr index);
  void lower(mlir::memref::LoadOp load);
  void lower(mlir::memref::StoreOp store);
  void lower(mlir::memref::AtomicRMWOp atomic);
  void lower(StoreRunOp run);

  /// How many bytes ahead of a consecutive load to prefetch.
  size_t readAhead = 512;
  /// For each type of element whose adds may be put off.
  llvm::SmallVector<PendingAdds, 2> pendingAdds;

private:
  Expr localElements(Expr index) const;
  void storeEach(Expr set, Expr value, mlir::Value memory, Expr index);

  const Lanes &lanes;
  LaneValues &values;
  const Group &group;
  llvm::DenseMap<mlir::Value, mlir::Value> isUnwritten;
};

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_CPU_ACCESSES_H
