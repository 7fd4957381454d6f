// Loads and stores for a vector of items.

#ifndef KYBOS_LIB_TARGET_CPU_ACCESSES_H
#define KYBOS_LIB_TARGET_CPU_ACCESSES_H

#include "Group.h"
#include "LaneValues.h"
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
  void lower(mlir::memref::LoadOp load);
  void lower(mlir::memref::StoreOp store);
  void lower(mlir::memref::AtomicRMWOp atomic);
  void lower(StoreRunOp run);

private:
  Expr loadLocal(mlir::Value local, Expr index);
  void storeLocal(Expr value, mlir::Value local, Expr index);
  Expr localElements(Expr index) const;
  void storeEach(Expr set, Expr value, mlir::Value memory, Expr index);

  const Lanes &lanes;
  LaneValues &values;
  const Group &group;
};

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_CPU_ACCESSES_H
