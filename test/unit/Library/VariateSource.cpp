#include "VariateSource.h"

#include "kybos/Library/Variates.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;

namespace kybos::test {

static ir::Expr emit(Variate variate, ir::Expr first, ir::Expr second) {
  if (variate == Variate::Uniform)
    return ir::standardUniform(first);
  if (variate == Variate::Exponential)
    return ir::standardExponential(first);
  return ir::standardNormalPair(first,
                                second)[variate == Variate::SecondNormal];
}

std::string variateSource(Variate variate, int width) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context
      .loadDialect<arith::ArithDialect, func::FuncDialect, math::MathDialect>();
  ImplicitLocOpBuilder builder(UnknownLoc::get(&context), &context);
  Type type = width == 32 ? builder.getF32Type() : builder.getF64Type();
  OwningOpRef<func::FuncOp> function = func::FuncOp::create(
      builder, "variate", builder.getFunctionType({type, type}, type));
  builder.setInsertionPointToStart(function->addEntryBlock());
  ir::Exprs floats = ir::wrap(builder, function->getArguments());
  func::ReturnOp::create(
      builder, emit(variate, toBits(floats[0]), toBits(floats[1])).value());

  std::string text;
  llvm::raw_string_ostream stream(text);
  function->print(stream);
  return text;
}

} // namespace kybos::test
