// A linalg op on memrefs, described without linalg's headers.

#ifndef KYBOS_LIB_IMPORT_STRUCTUREDOP_H
#define KYBOS_LIB_IMPORT_STRUCTUREDOP_H

#include "LoopBuilder.h"

namespace kybos::ir {

struct StructuredOp {
  mlir::Operation *op;
  /// The inputs, and then the outputs. An input may be a scalar.
  Values operands;
  size_t inputCount;
  /// For each operand, from the loops' indices and `symbols` to its indices.
  llvm::SmallVector<mlir::AffineMap> maps;
  Values symbols;
  /// For each loop, whether linalg calls it parallel.
  llvm::SmallVector<bool> isParallel;
  bool isFast;

  /// Takes the operands' elements and then the loops' indices.
  mlir::Block &body() const { return op->getRegion(0).front(); }
};

/// Adds loops before the op that do its work.
void buildLoops(StructuredOp structured);

/// Adds the work of one item to a kernel whose parameters are the operands.
void buildItem(LoopBuilder &builder, const StructuredOp &structured,
               mlir::Value item);

/// Adds a kybos.matmul before the op, if it is a product that one can compute.
bool buildMatmul(const StructuredOp &product);

/// Adds a launch before the op, if it is a convolution whose kernel the runtime
/// knows by name.
bool buildConvolution(StructuredOp convolution);

} // namespace kybos::ir

#endif // KYBOS_LIB_IMPORT_STRUCTUREDOP_H
