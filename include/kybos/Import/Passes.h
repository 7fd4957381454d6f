// The passes that turn what other front ends emit into the few ops that the
// rest of the compiler knows. Passes.td describes each. None of them folds a
// float, and each leaves a module that has none of its ops untouched.

#ifndef KYBOS_IMPORT_PASSES_H
#define KYBOS_IMPORT_PASSES_H

#include "kybos/Transforms/Passes.h"

namespace kybos::ir {

#define GEN_PASS_DECL
#include "kybos/Import/Passes.h.inc"

#define GEN_PASS_REGISTRATION
#include "kybos/Import/Passes.h.inc"

/// Each dialect is loaded only for a source that uses it.
void registerImportDialects(mlir::DialectRegistry &registry);

/// All of these passes, with inlining in its place among them.
void addImportPasses(mlir::OpPassManager &passes);

} // namespace kybos::ir

#endif // KYBOS_IMPORT_PASSES_H
