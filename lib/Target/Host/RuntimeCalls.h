// Calls of the runtime from a host program, as HostAbi.h defines them.

#ifndef KYBOS_LIB_TARGET_HOST_RUNTIMECALLS_H
#define KYBOS_LIB_TARGET_HOST_RUNTIMECALLS_H

#include "kybos/Runtime/HostAbi.h"
#include "kybos/Target/LLVM/Memory.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace kybos::ir {

/// Whether the runtime holds values of this type and lends handles to them.
bool isHandle(mlir::Type type);

class RuntimeCalls {
public:
  /// Makes `main` a function of a frame.
  RuntimeCalls(mlir::func::FuncOp main, mlir::ImplicitLocOpBuilder &builder);

  /// A handle among the operands or results is an i64.
  Exprs call(abi::HostCall call, int64_t site, llvm::ArrayRef<Expr> operands,
             mlir::TypeRange results = {});

  /// Lowers structured control flow, then returns after each call that fails.
  llvm::LogicalResult finish();

private:
  mlir::func::FuncOp main;
  mlir::ImplicitLocOpBuilder &builder;
  mlir::Value frame;
  mlir::Value callee;
  mlir::Value words;
  size_t wordCount = 1;
  llvm::SmallVector<mlir::Value> successes;
};

/// Gives every handle an owner: each SSA value holds one count, from its
/// definition to its last use. The callbacks build at the builder's position.
void countReferences(mlir::func::FuncOp main,
                     mlir::ImplicitLocOpBuilder &builder,
                     llvm::function_ref<void(mlir::Value)> retain,
                     llvm::function_ref<void(mlir::Value)> release);

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_HOST_RUNTIMECALLS_H
