#include "kybos/Library/Guards.h"

namespace kybos::ir {

void require(Expr condition, CheckKind kind, const llvm::Twine &message,
             llvm::ArrayRef<Expr> details) {
  CheckOp::create(condition.builder(), condition.value(), message.str(),
                  unwrap(details), kind);
}

Position computePosition(Expr index, Expr extent) {
  Expr fromStart = select(index < 0, index + extent, index);
  Expr inRange = unsignedLess(fromStart, extent);
  return {select(inRange, fromStart, index.like(0)), inRange};
}

} // namespace kybos::ir
