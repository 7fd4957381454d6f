// The pass that makes a kernel's derivatives: docs/derivatives.md.

#ifndef KYBOS_GRADIENTS_PASSES_H
#define KYBOS_GRADIENTS_PASSES_H

#include "kybos/Transforms/Passes.h"

namespace kybos::ir {

#define GEN_PASS_DECL
#include "kybos/Gradients/Passes.h.inc"

#define GEN_PASS_REGISTRATION
#include "kybos/Gradients/Passes.h.inc"

} // namespace kybos::ir

#endif // KYBOS_GRADIENTS_PASSES_H
