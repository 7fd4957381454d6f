// Why a kernel has no derivative, in words that lead to a fix.

#ifndef KYBOS_LIB_GRADIENTS_FAULTS_H
#define KYBOS_LIB_GRADIENTS_FAULTS_H

#include "Rules.h"

namespace kybos::ir {

/// Reports what the analysis could not follow, and a write to a parameter.
llvm::LogicalResult checkStructure(KernelOp kernel);

/// An operand that changes with an input, and must not.
struct Fault {
  mlir::OpOperand *operand;
  Dependence dependence;
  mlir::BlockArgument input;
  /// The ops through which the input reaches it, in their order.
  llvm::SmallVector<mlir::Operation *> path;
};

void report(const Fault &fault, GradientMethod method);

/// Scores and implicit derivatives are right only for independent draws. This
/// reports a stream whose position serves both such a draw and another.
llvm::LogicalResult
checkSharedStreams(KernelOp kernel,
                   const llvm::DenseSet<mlir::Operation *> &independent);

} // namespace kybos::ir

#endif // KYBOS_LIB_GRADIENTS_FAULTS_H
