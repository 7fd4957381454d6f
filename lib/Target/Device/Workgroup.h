// What the work items of one workgroup share.

#ifndef KYBOS_LIB_TARGET_DEVICE_WORKGROUP_H
#define KYBOS_LIB_TARGET_DEVICE_WORKGROUP_H

#include "Memory.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace kybos::ir {

/// Upstream's `gpu.barrier` would load a dialect that slows the first call. So
/// a barrier is a call of this declaration, which each target replaces.
inline constexpr llvm::StringLiteral barrierName = "kybos_barrier";
/// The number of the memory space, as in the `gpu` dialect and in NVVM.
inline constexpr unsigned workgroupSpace = 3;

inline bool isShared(mlir::Value memory) {
  return llvm::cast<mlir::MemRefType>(memory.getType()).getMemorySpace() !=
         nullptr;
}

/// The builder must be in the function's entry block.
inline FlatMemory sharedMemory(mlir::ImplicitLocOpBuilder &builder,
                               mlir::Type element, int64_t size) {
  return FlatMemory(mlir::memref::AllocaOp::create(
      builder,
      mlir::MemRefType::get({size}, element, mlir::MemRefLayoutAttrInterface(),
                            builder.getI64IntegerAttr(workgroupSpace))));
}

/// Every work item of the group must reach it. Each then sees what the others
/// have stored in shared memory.
inline void barrier(mlir::ImplicitLocOpBuilder &builder) {
  mlir::func::CallOp::create(builder, barrierName, mlir::TypeRange());
}

/// Call this for a module whose entries have barriers.
inline void declareBarrier(mlir::ModuleOp module) {
  if (module.lookupSymbol(barrierName))
    return;
  auto builder = mlir::OpBuilder::atBlockEnd(module.getBody());
  mlir::func::FuncOp::create(builder, module.getLoc(), barrierName,
                             builder.getFunctionType({}, {}))
      .setPrivate();
}

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_DEVICE_WORKGROUP_H
