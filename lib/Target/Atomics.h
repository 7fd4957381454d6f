// The atomic ops that targets can do. They are those on integers whose effect
// on memory is the same in any order of the items.

#ifndef KYBOS_LIB_TARGET_ATOMICS_H
#define KYBOS_LIB_TARGET_ATOMICS_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include <spirv/unified1/spirv.hpp11>

namespace kybos::ir {

/// How two 32-bit atomics do the work of one on i64.
enum class InHalves : uint8_t { Impossible, Independent, WithCarry };

struct AtomicKind {
  mlir::arith::AtomicRMWKind kind;
  mlir::LLVM::AtomicBinOp llvmOp;
  spv::Op spirvOp;
  InHalves halves;
};

struct AtomicSupport {
  /// What a message calls the target.
  llvm::StringLiteral target;
  /// Without 64-bit atomics, an op on i64 is done in halves.
  bool has64Bits;
  bool givesOldValue;
};

inline constexpr AtomicSupport cpuAtomics{
    .target = "the CPU", .has64Bits = true, .givesOldValue = false};
inline constexpr AtomicSupport ptxAtomics{
    .target = "PTX", .has64Bits = true, .givesOldValue = true};
inline constexpr AtomicSupport spirvAtomics{
    .target = "SPIR-V", .has64Bits = false, .givesOldValue = true};

/// Reports each atomic in `function` that the target cannot do exactly.
llvm::LogicalResult checkAtomics(mlir::Operation *function,
                                 const AtomicSupport &support);

/// For an op that has passed that check.
const AtomicKind &getAtomicKind(mlir::memref::AtomicRMWOp atomic);

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_ATOMICS_H
