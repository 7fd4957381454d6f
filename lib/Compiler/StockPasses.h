#ifndef KYBOS_LIB_COMPILER_STOCKPASSES_H
#define KYBOS_LIB_COMPILER_STOCKPASSES_H

namespace kybos::ir {

/// Registers `canonicalize`, `cse` and the like under MLIR's names, in forms
/// that keep a program's meaning at any stage. Not for a tool that has MLIR's.
void registerStockPasses();

} // namespace kybos::ir

#endif // KYBOS_LIB_COMPILER_STOCKPASSES_H
