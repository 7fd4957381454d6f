#ifndef KYBOS_DIALECT_DIALECT_H
#define KYBOS_DIALECT_DIALECT_H

#include "kybos/Dialect/Distribution.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace kybos::ir {

inline constexpr int64_t maxArrayRank = 8;

/// Unit attributes of the function that a flattened kernel has become.
inline constexpr llvm::StringLiteral entryAttrName = "kybos.entry";
inline constexpr llvm::StringLiteral fastAttrName = "kybos.fast";

/// Whether a kernel can take, return and store values of this type.
bool isScalarType(mlir::Type type);

/// Whether this is f16 or bf16, which are stored and converted but not computed
/// in.
inline bool isHalfType(mlir::Type type) {
  return type.isF16() || type.isBF16();
}

/// Whether this is a memref of scalars with the default layout.
bool isArrayType(mlir::Type type);

/// What messages call a parameter of a kernel or of `@main`.
std::string getParameterName(mlir::BlockArgument parameter);

llvm::LogicalResult verifyHostOnly(mlir::Operation *op);

/// The trait of ops that a kernel may not hold.
template <typename ConcreteOp>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): MLIR's trait idiom.
class HostOnly : public mlir::OpTrait::TraitBase<ConcreteOp, HostOnly> {
public:
  static llvm::LogicalResult verifyTrait(mlir::Operation *op) {
    return verifyHostOnly(op);
  }
};

/// The trait of ops that are pure unless `hasEffects()`. A failure counts as an
/// effect on all memory, since it decides which later stores happen and which
/// other failure is reported.
template <typename ConcreteOp>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): MLIR's trait idiom.
class ConditionallyPure
    : public mlir::OpTrait::TraitBase<ConcreteOp, ConditionallyPure> {
public:
  void getEffects(
      llvm::SmallVectorImpl<mlir::MemoryEffects::EffectInstance> &effects) {
    if (!static_cast<ConcreteOp *>(this)->hasEffects())
      return;
    effects.emplace_back(mlir::MemoryEffects::Read::get());
    effects.emplace_back(mlir::MemoryEffects::Write::get());
  }

  mlir::Speculation::Speculatability getSpeculatability() {
    return static_cast<ConcreteOp *>(this)->hasEffects()
               ? mlir::Speculation::NotSpeculatable
               : mlir::Speculation::Speculatable;
  }
};

} // namespace kybos::ir

#include "kybos/Dialect/Dialect.h.inc"
#include "kybos/Dialect/Enums.h.inc"
#include "kybos/Dialect/Interfaces.h.inc"

#define GET_TYPEDEF_CLASSES
#include "kybos/Dialect/Types.h.inc"

#define GET_OP_CLASSES
#include "kybos/Dialect/Ops.h.inc"

#endif // KYBOS_DIALECT_DIALECT_H
