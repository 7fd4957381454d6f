#ifndef KYBOS_LIB_TARGET_CPU_UNIFORMITY_H
#define KYBOS_LIB_TARGET_CPU_UNIFORMITY_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace kybos::ir {

/// The values of a flattened kernel that may differ between the lanes that are
/// active where the value is defined. A counter is the same in all lanes still
/// inside a divergent loop, for example, and differs only after it.
llvm::DenseSet<mlir::Value> findVaryingValues(mlir::func::FuncOp kernel);

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_CPU_UNIFORMITY_H
