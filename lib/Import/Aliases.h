// Which arrays share memory.

#ifndef KYBOS_LIB_IMPORT_ALIASES_H
#define KYBOS_LIB_IMPORT_ALIASES_H

#include "kybos/Import/Passes.h"

namespace kybos::ir {

/// Whether an op shows the elements of its first operand at other indices.
bool isView(mlir::Operation *op);

/// Whether an op gives its first operand again, perhaps with another type.
bool isAlias(mlir::Operation *op);

/// The array behind any views and aliases.
mlir::Value findWhole(mlir::Value array);

/// Whether a view lies between an array and its whole.
bool isPartial(mlir::Value array);

/// Whether each index is known to give the same element of both.
bool areSameView(mlir::Value first, mlir::Value second);

/// False only if they are known to lie in different allocations.
bool mayOverlap(mlir::Value first, mlir::Value second);

/// Where a loop or a branch always passes on the same array, its users take
/// that array directly. Says whether there was any.
bool bypassCarriedArrays(mlir::ModuleOp module);

} // namespace kybos::ir

#endif // KYBOS_LIB_IMPORT_ALIASES_H
