#ifndef KYBOS_LIB_TARGET_SPIRV_INSTRUCTIONS_H
#define KYBOS_LIB_TARGET_SPIRV_INSTRUCTIONS_H

#include "Writer.h"

namespace kybos::ir::spirv {

/// The instruction with the same operands and result as a legal `arith` op, or
/// OpNop if there is none.
spv::Op findInstruction(mlir::Operation *op);

} // namespace kybos::ir::spirv

#endif // KYBOS_LIB_TARGET_SPIRV_INSTRUCTIONS_H
