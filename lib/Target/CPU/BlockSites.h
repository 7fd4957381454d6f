// Finds where a kernel's loops turn a Philox block of the item's own stream
// into variates.

#ifndef KYBOS_LIB_TARGET_CPU_BLOCKSITES_H
#define KYBOS_LIB_TARGET_CPU_BLOCKSITES_H

#include "kybos/Dialect/Dialect.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"

namespace kybos::ir {

/// Whether the op is the sign of a whole block of variates. Under sfc64 that is
/// the square root of f32 normals, which come four at a time.
bool makesABlock(mlir::Operation *op);

struct BlockSite {
  PhiloxOp block;
  /// The arithmetic that depends on nothing but the block's words, in order.
  llvm::SmallVector<mlir::Operation *> transform;
  /// Those of the words and of its results that other ops use.
  llvm::SmallVector<mlir::Value> variates;
};

/// Sites that make the same variates of the same block, as all the draws of one
/// family do. An item most likely asks them for consecutive blocks.
struct BlockFamily {
  uint64_t firstBlock = 0;
  llvm::SmallVector<BlockSite, 2> sites;

  BlockFamily copied(const mlir::IRMapping &copies) const;
};

llvm::SmallVector<BlockFamily, 0> findBlockFamilies(mlir::func::FuncOp kernel);

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_CPU_BLOCKSITES_H
