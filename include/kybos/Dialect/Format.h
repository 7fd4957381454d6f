// The format strings of kybos.print, kybos.debug_print and kybos.check.

#ifndef KYBOS_DIALECT_FORMAT_H
#define KYBOS_DIALECT_FORMAT_H

#include "mlir/IR/Operation.h"

namespace kybos::ir {

struct FormatField {
  /// 'u', 'x', 'f' or 'e', or 0 for a plain `{}`.
  char style = 0;
  unsigned decimals = 0;
};

/// Text and fields alternate, so there is one more text than there are fields.
struct Format {
  llvm::SmallVector<std::string> texts;
  llvm::SmallVector<FormatField> fields;
};

/// Reports on `op` if the format is malformed or has other than `valueCount`
/// fields.
llvm::FailureOr<Format> parseFormat(mlir::Operation *op, llvm::StringRef format,
                                    size_t valueCount);

/// Checks the format of a kernel's print or check, which is a `Pattern`. A
/// field may name a type as wide as its value's, and any type for an i64's low
/// bits.
llvm::LogicalResult verifyPattern(mlir::Operation *op, llvm::StringRef format,
                                  mlir::TypeRange values);

/// Doubles the braces, so that the text stands for itself in a format.
std::string escapeFormat(llvm::StringRef text);

} // namespace kybos::ir

#endif // KYBOS_DIALECT_FORMAT_H
