// Flat memory, read and written through expressions.

#ifndef KYBOS_LIB_TARGET_DEVICE_MEMORY_H
#define KYBOS_LIB_TARGET_DEVICE_MEMORY_H

#include "kybos/Transforms/Arrays.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace kybos::ir {

/// These two take unsigned integers, and a divisor that is not 0.
inline Expr quotientOf(Expr dividend, Expr divisor) {
  return {dividend.builder(),
          mlir::arith::DivUIOp::create(dividend.builder(), dividend.value(),
                                       divisor.value())};
}
inline Expr remainderOf(Expr dividend, Expr divisor) {
  return {dividend.builder(),
          mlir::arith::RemUIOp::create(dividend.builder(), dividend.value(),
                                       divisor.value())};
}

/// Numbers, indexed by an i64.
class FlatMemory {
public:
  explicit FlatMemory(mlir::Value memory) : memory(memory) {}

  static mlir::MemRefType type(mlir::Builder &builder, unsigned width,
                               int64_t size = mlir::ShapedType::kDynamic) {
    return mlir::MemRefType::get({size}, builder.getIntegerType(width));
  }
  /// The builder must be in the function's entry block.
  static FlatMemory local(mlir::ImplicitLocOpBuilder &builder, unsigned width,
                          int64_t size) {
    return FlatMemory(
        mlir::memref::AllocaOp::create(builder, type(builder, width, size)));
  }

  Expr load(Expr index) const {
    return {index.builder(), mlir::memref::LoadOp::create(
                                 index.builder(), memory, toIndex(index))};
  }
  void store(Expr index, Expr value) const {
    mlir::memref::StoreOp::create(index.builder(), value, memory,
                                  toIndex(index));
  }
  /// Gives the value before.
  Expr atomically(mlir::arith::AtomicRMWKind kind, Expr index,
                  Expr value) const {
    return {index.builder(),
            mlir::memref::AtomicRMWOp::create(index.builder(), kind, value,
                                              memory, toIndex(index))};
  }

private:
  mlir::Value memory;
};

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_DEVICE_MEMORY_H
