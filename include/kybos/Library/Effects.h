// Branches that run for their effects, and give no value.

#ifndef KYBOS_LIBRARY_EFFECTS_H
#define KYBOS_LIBRARY_EFFECTS_H

#include "kybos/Library/Expr.h"

namespace kybos::ir {

inline void either(Expr condition, llvm::function_ref<void()> ifTrue,
                   llvm::function_ref<void()> ifFalse) {
  branch(
      condition,
      [&] {
        ifTrue();
        return Exprs();
      },
      [&] {
        ifFalse();
        return Exprs();
      });
}

inline void when(Expr condition, llvm::function_ref<void()> body) {
  either(condition, body, [] {});
}

} // namespace kybos::ir

#endif // KYBOS_LIBRARY_EFFECTS_H
