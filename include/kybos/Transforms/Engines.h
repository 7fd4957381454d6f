// Which engine a kernel is compiled for.

#ifndef KYBOS_TRANSFORMS_ENGINES_H
#define KYBOS_TRANSFORMS_ENGINES_H

#include "kybos/Dialect/Dialect.h"
#include "kybos/Runtime/Signature.h"

#include <set>

namespace kybos::ir {

/// On a module, the engine of its fills. On a flattened kernel, that of its
/// streams. Without it, the engine is Philox.
inline constexpr llvm::StringLiteral fillEngineAttrName = "kybos.fill_engine";
inline constexpr llvm::StringLiteral engineAttrName = "kybos.engine";
/// Marks the kybos.rng.create that stands for a flattened kernel's parameter.
inline constexpr llvm::StringLiteral itemStreamAttrName = "kybos.item";

/// Reports an attribute that names no engine.
mlir::FailureOr<Engine> readEngine(mlir::Operation *op,
                                   llvm::StringRef attribute);

/// Gives the engine to the fills, and to every kernel that takes a stream.
void selectEngine(mlir::ModuleOp module, Engine engine);

/// The words of `kybos.rng.save` that the kernel's draws depend on, under any
/// engine. A stream that is restored with zeros for the rest draws the same.
llvm::SmallVector<unsigned> findStateWords(KernelOp kernel);

struct EngineChoice {
  Engine engine = Engine::Philox;
  uint32_t replicates = 0;
};

/// The engine and the replicates that the op asks for. Reports wrong ones.
mlir::FailureOr<EngineChoice> readGenerator(GeneratorCreateOp create);

/// Those of the generators that the host program creates.
std::set<Engine> findCreatedEngines(mlir::ModuleOp module);

} // namespace kybos::ir

#endif // KYBOS_TRANSFORMS_ENGINES_H
