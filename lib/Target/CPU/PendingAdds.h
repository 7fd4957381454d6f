// Gathers a call's atomic adds to each address, so that few of them take a
// lock.

#ifndef KYBOS_LIB_TARGET_CPU_PENDINGADDS_H
#define KYBOS_LIB_TARGET_CPU_PENDINGADDS_H

#include "kybos/Library/Expr.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace kybos::ir {

/// A direct-mapped table on the stack, of addresses and what they are owed.
/// Integer adds commute, so paying late changes no total.
class PendingAdds {
public:
  /// Whether the kernel adds to elements of this type, and no item could see
  /// that its own add has been put off.
  static bool suits(mlir::func::FuncOp kernel, mlir::Type element);

  /// The builder must be in the function's entry block.
  PendingAdds(mlir::ImplicitLocOpBuilder &builder, mlir::Type element);

  void add(Expr amount, mlir::Value address) const;
  /// Must run before the function returns.
  void payAll() const;

  const mlir::Type element;

private:
  void pay(Expr entry) const;

  mlir::ImplicitLocOpBuilder &builder;
  mlir::Value addresses;
  mlir::Value amounts;
};

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_CPU_PENDINGADDS_H
