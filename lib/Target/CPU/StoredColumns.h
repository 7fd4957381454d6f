// Gathers the stores with which a loop fills a row for each item, as in
// `paths[i, t] = x`, and writes them a cache line at a time.

#ifndef KYBOS_LIB_TARGET_CPU_STOREDCOLUMNS_H
#define KYBOS_LIB_TARGET_CPU_STOREDCOLUMNS_H

#include "Group.h"
#include "LaneValues.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace kybos::ir {

/// Strides are known only as the kernel runs, so that is when a store is found
/// to continue the rows. Two parameters may be the same array, so any other
/// access that falls among the rows has them written out first.
class StoredColumns {
public:
  StoredColumns(const Lanes &lanes, LaneValues &values, const Group &group)
      : lanes(lanes), values(values), group(group) {}

  /// An outermost loop calls the first before it starts, and the second after.
  void enter(mlir::scf::WhileOp loop);
  void leave();

  /// `plainly` lowers the load, store or add as it would be without tiles.
  void lower(mlir::Operation *access, llvm::function_ref<void()> plainly);

private:
  /// The columns of one array that wait to be written.
  struct Tile {
    mlir::Value array;
    mlir::Type element;
    int64_t capacity;
    mlir::Value columns;
    /// Lane `i`'s row starts at the element `first + i * stride`.
    mlir::Value count, first, stride;
  };

  bool suits(mlir::memref::StoreOp store, mlir::scf::WhileOp loop) const;
  Expr read(mlir::Value variable) const;
  Expr fallsAmong(const Tile &tile, mlir::Value array, mlir::Value index);
  void append(const Tile &tile, mlir::memref::StoreOp store,
              llvm::function_ref<void()> plainly);
  void writeWhole(const Tile &tile);
  void writePart(const Tile &tile);

  const Lanes &lanes;
  LaneValues &values;
  const Group &group;
  llvm::SmallVector<Tile> tiles;
};

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_CPU_STOREDCOLUMNS_H
