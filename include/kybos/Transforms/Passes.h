// The passes that know no target. Passes.td describes each.

#ifndef KYBOS_TRANSFORMS_PASSES_H
#define KYBOS_TRANSFORMS_PASSES_H

#include "kybos/Dialect/Dialect.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Pass/Pass.h"

namespace kybos::ir {

#define GEN_PASS_DECL
#include "kybos/Transforms/Passes.h.inc"

#define GEN_PASS_REGISTRATION
#include "kybos/Transforms/Passes.h.inc"

/// The host program.
inline constexpr llvm::StringLiteral mainName = "main";

/// The kernel that kybos-outline-fills adds for a fill.
std::string getFillKernelName(FillOp fill);

/// The kernel that kybos-outline-matmuls adds for a product.
std::string getMatmulKernelName(MatmulOp product);

/// The dialect is loaded only for a source that uses it.
void registerLinalg(mlir::DialectRegistry &registry);

} // namespace kybos::ir

#endif // KYBOS_TRANSFORMS_PASSES_H
