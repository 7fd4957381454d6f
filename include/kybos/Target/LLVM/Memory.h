// Raw memory, in the LLVM dialect.

#ifndef KYBOS_TARGET_LLVM_MEMORY_H
#define KYBOS_TARGET_LLVM_MEMORY_H

#include "kybos/Dialect/Dialect.h"
#include "kybos/Library/Expr.h"

namespace kybos::ir {

mlir::Type pointerType(mlir::Builder &builder);

/// The address of an element, or a vector of them for a vector of indices.
mlir::Value elementAddress(mlir::Value memory, mlir::Type element, Expr index);
mlir::Value byteAddress(mlir::ImplicitLocOpBuilder &builder, mlir::Value memory,
                        size_t offset);

/// These need only the alignment of an element.
Expr loadFrom(mlir::ImplicitLocOpBuilder &builder, mlir::Type type,
              mlir::Value address);
void storeTo(Expr value, mlir::Value address);

/// Reads one element, or one for each of a vector of indices.
Expr loadElements(mlir::Value memory, mlir::Type element, Expr index);

mlir::Value allocateOnStack(mlir::ImplicitLocOpBuilder &builder,
                            mlir::Type element, int64_t count);

/// A scalar as the zero-extended bits that a slot holds, and back.
Expr toSlot(Expr scalar);
Expr fromSlot(Expr slot, mlir::Type type);

/// A module's constant data, each piece stored once.
class ConstantPool {
public:
  explicit ConstantPool(mlir::ModuleOp module) : module(module) {}

  mlir::Value addressOf(mlir::ImplicitLocOpBuilder &builder,
                        llvm::StringRef text);
  /// What `lookup` gives for a scalar or vector index.
  Expr read(LookupOp lookup, Expr index);

private:
  mlir::Value addressOf(mlir::ImplicitLocOpBuilder &builder,
                        mlir::Attribute data, mlir::Type element, size_t count);

  mlir::ModuleOp module;
  llvm::DenseMap<mlir::Attribute, mlir::StringAttr> names;
};

} // namespace kybos::ir

#endif // KYBOS_TARGET_LLVM_MEMORY_H
