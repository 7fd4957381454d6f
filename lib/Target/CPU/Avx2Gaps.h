// Operations that AVX2 lacks, and that LLVM would do slowly or lane by lane.

#ifndef KYBOS_LIB_TARGET_CPU_AVX2GAPS_H
#define KYBOS_LIB_TARGET_CPU_AVX2GAPS_H

#include "LaneValues.h"

namespace kybos::ir {

/// The result of a varying op, given its operands as vectors, or nothing if
/// LLVM does it well.
std::optional<Expr> fillAvx2Gap(mlir::Operation *op, llvm::ArrayRef<Expr> in,
                                const Lanes &lanes, LaneValues &values);

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_CPU_AVX2GAPS_H
