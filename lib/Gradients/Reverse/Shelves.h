// Local arrays in which a reverse kernel keeps values for later.

#ifndef KYBOS_LIB_GRADIENTS_REVERSE_SHELVES_H
#define KYBOS_LIB_GRADIENTS_REVERSE_SHELVES_H

#include "kybos/Dialect/Dialect.h"
#include "kybos/Library/Expr.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace kybos::ir {

/// Builds loops over an array's elements, in row-major order. `body` gets each
/// one's indices and its number. An empty shape has one element.
void forEachElement(mlir::ImplicitLocOpBuilder &builder,
                    llvm::ArrayRef<int64_t> shape,
                    llvm::function_ref<void(mlir::ValueRange, Expr)> body);

Expr zeroOf(mlir::ImplicitLocOpBuilder &builder, mlir::Type type);

/// Numbered places, each for a number, a stream or a local array's elements.
class Shelf {
public:
  Shelf(mlir::Value memory, mlir::Value example,
        llvm::ArrayRef<unsigned> streamWords);

  void put(Expr place, mlir::Value value) const;
  /// An array's elements go back into that array.
  mlir::Value take(Expr place) const;

private:
  mlir::Value memory;
  mlir::Type type;
  /// Null unless the shelf is for an array.
  mlir::Value array;
  llvm::ArrayRef<unsigned> streamWords;
};

/// Shelves that have the same number of places. That number is chosen last,
/// when all that a kernel keeps is known.
class Rack {
public:
  /// `streamWords` are the words of `kybos.rng.save` that the kernel needs.
  Rack(KernelOp kernel, llvm::ArrayRef<unsigned> streamWords)
      : kernel(kernel), streamWords(streamWords) {}

  /// A shelf of one place, for values like this one.
  Shelf add(mlir::Value example);

  int64_t bytesOf(mlir::Type type) const;
  int64_t getBytesPerPlace() const { return bytesPerPlace; }

  /// With no places, nothing may use the shelves any more.
  void resize(int64_t places);

private:
  mlir::MemRefType typeOfPlace(mlir::Type type) const;

  KernelOp kernel;
  llvm::ArrayRef<unsigned> streamWords;
  llvm::SmallVector<mlir::memref::AllocaOp> shelves;
  int64_t bytesPerPlace = 0;
};

} // namespace kybos::ir

#endif // KYBOS_LIB_GRADIENTS_REVERSE_SHELVES_H
