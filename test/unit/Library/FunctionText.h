#ifndef KYBOS_TEST_LIBRARY_FUNCTIONTEXT_H
#define KYBOS_TEST_LIBRARY_FUNCTIONTEXT_H

#include "kybos/Library/Expr.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace kybos::test {

/// The text of a function from `arity` floats of this width to one.
inline std::string
functionText(llvm::StringRef name, size_t arity, int width,
             llvm::function_ref<ir::Expr(llvm::ArrayRef<ir::Expr>)> body) {
  using namespace mlir;
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<arith::ArithDialect, func::FuncDialect, math::MathDialect,
                      scf::SCFDialect>();
  ImplicitLocOpBuilder builder(UnknownLoc::get(&context), &context);
  Type type = width == 32 ? builder.getF32Type() : builder.getF64Type();
  OwningOpRef<func::FuncOp> function = func::FuncOp::create(
      builder, name,
      builder.getFunctionType(SmallVector<Type>(arity, type), type));
  builder.setInsertionPointToStart(function->addEntryBlock());
  func::ReturnOp::create(
      builder, body(ir::wrap(builder, function->getArguments())).value());

  std::string text;
  llvm::raw_string_ostream stream(text);
  function->print(stream);
  return text;
}

} // namespace kybos::test

#endif // KYBOS_TEST_LIBRARY_FUNCTIONTEXT_H
