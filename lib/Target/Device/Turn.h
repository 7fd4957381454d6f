// A dispatch among others that share its report, as abi::SharedReport says.

#ifndef KYBOS_LIB_TARGET_DEVICE_TURN_H
#define KYBOS_LIB_TARGET_DEVICE_TURN_H

#include "Memory.h"
#include "kybos/Library/Effects.h"
#include "kybos/Runtime/DeviceAbi.h"

namespace kybos::ir {

class Turn {
public:
  Turn(FlatMemory report, Expr countArgument)
      : report(report), number(resizeUnsigned(countArgument >> 32, 32)) {}

  /// Whether an earlier turn has failed. A failure of this one changes nothing.
  Expr isCalledOff() const {
    return branch(
               notEqual(number, 0),
               [&] { return Exprs{unsignedLess(number, report.load(word()))}; },
               [&] { return Exprs{intConstant(number.builder(), 1, 0)}; })
        .front();
  }

  void fail() const {
    when(notEqual(number, 0), [&] {
      report.atomically(mlir::arith::AtomicRMWKind::maxu, word(), number);
    });
  }

private:
  Expr word() const {
    return intConstant(number.builder(), 64,
                       offsetof(abi::SharedReport, failedTurn) /
                           sizeof(uint32_t));
  }

  FlatMemory report;
  Expr number;
};

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_DEVICE_TURN_H
