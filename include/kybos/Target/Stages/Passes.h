// The passes that join the three pipelines. Passes.td describes each.

#ifndef KYBOS_TARGET_STAGES_PASSES_H
#define KYBOS_TARGET_STAGES_PASSES_H

#include "kybos/Transforms/Passes.h"

namespace kybos::ir {

#define GEN_PASS_DECL
#include "kybos/Target/Stages/Passes.h.inc"

#define GEN_PASS_REGISTRATION
#include "kybos/Target/Stages/Passes.h.inc"

} // namespace kybos::ir

#endif // KYBOS_TARGET_STAGES_PASSES_H
