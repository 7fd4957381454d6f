// The memory through which a function and the parts cut from it share values.

#ifndef KYBOS_LIB_TARGET_LLVM_SHAREDFRAME_H
#define KYBOS_LIB_TARGET_LLVM_SHAREDFRAME_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/MapVector.h"

namespace kybos::ir {

/// An op such as a constant, which any function can repeat for nothing.
bool isRepeatable(mlir::Operation *op);

class SharedFrame {
public:
  explicit SharedFrame(mlir::func::FuncOp whole);

  /// Room for a value, from just before `first` until the room's last use.
  mlir::Value addSlot(mlir::Type type, mlir::Operation *first);

  /// Moves consecutive ops into a new function, which is called in their place.
  /// The IR is invalid from then until `connect`.
  void addPart(llvm::ArrayRef<mlir::Operation *> ops);

  /// Passes every value that one function uses of another through the frame.
  void connect();

private:
  mlir::Operation *siteOf(mlir::Operation *op) const;
  mlir::Value slotOf(mlir::Value value);
  void loadForeignValues(mlir::func::FuncOp function);
  void keepInRegisters(mlir::LLVM::AllocaOp variable);
  void layOut(mlir::Block &block);
  int64_t append(int64_t bytes);

  mlir::func::FuncOp whole;
  mlir::SymbolTable symbols;
  mlir::DataLayout layout;
  mlir::Value one;
  mlir::LLVM::AllocaOp frame;
  /// Each part, with the call of it.
  llvm::MapVector<mlir::Operation *, mlir::Operation *> parts;
  llvm::DenseMap<mlir::Value, mlir::Value> slots;
  llvm::MapVector<mlir::Operation *, int64_t> offsets;
  /// The offsets of slots that are no longer in use, by size.
  llvm::DenseMap<int64_t, llvm::SmallVector<int64_t>> vacancies;
  int64_t size = 0;
};

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_LLVM_SHAREDFRAME_H
