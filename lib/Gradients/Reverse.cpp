#include "Modes.h"

using namespace mlir;

LogicalResult kybos::ir::differentiateInReverse(KernelOp, const Activity &,
                                                GradientOp request) {
  return request.emitError("only forward mode exists; write `mode forward`");
}
