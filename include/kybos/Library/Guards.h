// Checks, and the arithmetic that keeps code safe when one fails.

#ifndef KYBOS_LIBRARY_GUARDS_H
#define KYBOS_LIBRARY_GUARDS_H

#include "kybos/Dialect/Dialect.h"
#include "kybos/Library/Expr.h"

namespace kybos::ir {

void require(Expr condition, CheckKind kind, const llvm::Twine &message,
             llvm::ArrayRef<Expr> details = {});

struct Position {
  Expr position;
  Expr inRange;
};

/// The arithmetic of kybos.position.
Position computePosition(Expr index, Expr extent);

} // namespace kybos::ir

#endif // KYBOS_LIBRARY_GUARDS_H
