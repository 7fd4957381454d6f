// Adds Kybos to a program that is built on MLIR: docs/extending.md.

#ifndef KYBOS_MLIR_REGISTRATION_H
#define KYBOS_MLIR_REGISTRATION_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace kybos::ir {

/// The Kybos dialect, and every other that a source may use.
void registerDialects(mlir::DialectRegistry &registry);

/// The passes and pipelines whose names start with `kybos-`, so that
/// `mlir::parsePassPipeline` finds them. A second call does nothing.
void registerPasses();

} // namespace kybos::ir

#endif // KYBOS_MLIR_REGISTRATION_H
