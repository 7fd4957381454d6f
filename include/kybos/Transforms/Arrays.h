// What several passes need to know about arrays.

#ifndef KYBOS_TRANSFORMS_ARRAYS_H
#define KYBOS_TRANSFORMS_ARRAYS_H

#include "kybos/Library/Expr.h"

namespace kybos::ir {

/// On a flattened kernel with results: the type of each one's elements, `ui32`
/// and so on for those that are unsigned.
inline constexpr llvm::StringLiteral resultsAttrName = "kybos.results";

/// On a local array that the compiler writes before it reads, and so need not
/// zero.
inline constexpr llvm::StringLiteral scratchAttrName = "kybos.scratch";

/// What one item's local arrays may take, on a CPU and on any other device.
inline constexpr int64_t maxLocalBytes = 1 << 20, maxDeviceLocalBytes = 1 << 14;

/// The size of all the local arrays in an op, or INT64_MAX if it is more.
int64_t countLocalBytes(mlir::Operation *function);

/// The value behind any memref.cast ops.
mlir::Value stripCasts(mlir::Value array);

/// The ops that use an array, directly or through casts, apart from the casts.
llvm::SmallVector<mlir::Operation *> getArrayUsers(mlir::Value array);

/// Erases the casts of an array, once nothing else uses them.
void eraseCasts(mlir::Value array);

/// The indices of a load, a store or an atomic add.
mlir::ValueRange getAccessIndices(mlir::Operation *access);

/// Converts between `index` and i64, undoing a conversion where there is one.
Expr fromIndex(mlir::ImplicitLocOpBuilder &builder, mlir::Value index);
mlir::Value toIndex(Expr integer);

/// An array as strided, flat memory.
struct ArrayLayout {
  /// What messages call the array.
  std::string description;
  mlir::Value offset;
  llvm::SmallVector<mlir::Value> extents;
  llvm::SmallVector<mlir::Value> strides;

  static ArrayLayout rowMajor(mlir::ImplicitLocOpBuilder &builder,
                              std::string description,
                              llvm::ArrayRef<int64_t> shape);

  /// Checks each index, and gives an element that can be read either way.
  Expr locate(mlir::ImplicitLocOpBuilder &builder,
              mlir::ValueRange indices) const;

  /// Replaces a memref.dim of the array, whose axis must be a constant.
  void replaceDim(mlir::Operation *dim) const;
};

} // namespace kybos::ir

#endif // KYBOS_TRANSFORMS_ARRAYS_H
