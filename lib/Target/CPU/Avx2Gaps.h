// Operations that AVX2 lacks, and that LLVM would do slowly or lane by lane.

#ifndef KYBOS_LIB_TARGET_CPU_AVX2GAPS_H
#define KYBOS_LIB_TARGET_CPU_AVX2GAPS_H

#include "LaneValues.h"

namespace kybos::ir {

/// The result of a varying op, given its operands as vectors, or nothing if
/// LLVM does it well.
std::optional<Expr> fillAvx2Gap(mlir::Operation *op, llvm::ArrayRef<Expr> in,
                                const Lanes &lanes, LaneValues &values);

/// LLVM branches where one comparison chooses several scalar floats, as a chain
/// does that accepts a step. No processor can predict that, so this blends.
std::optional<Expr> selectWithoutBranch(mlir::Operation *op,
                                        llvm::ArrayRef<Expr> in,
                                        const Lanes &lanes);

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_CPU_AVX2GAPS_H
