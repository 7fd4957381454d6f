#include "RuntimeCalls.h"

#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;
using kybos::abi::HostFrame;

namespace kybos::ir {

RuntimeCalls::RuntimeCalls(func::FuncOp main, ImplicitLocOpBuilder &builder)
    : main(main), builder(builder) {
  Block &body = main.front();
  unsigned parameterCount = body.getNumArguments();
  Type pointer = pointerType(builder), i64 = builder.getI64Type();
  frame = body.addArgument(pointer, main.getLoc());
  builder.setInsertionPointToStart(&body);
  words = allocateOnStack(builder, i64, wordCount);
  callee = loadFrom(builder, pointer,
                    byteAddress(builder, frame, offsetof(HostFrame, call)));
  Value arguments =
      loadFrom(builder, pointer,
               byteAddress(builder, frame, offsetof(HostFrame, arguments)));
  for (BlockArgument parameter : body.getArguments().drop_back()) {
    Expr number = intConstant(builder, 64, parameter.getArgNumber());
    parameter.replaceAllUsesWith(
        fromSlot(loadElements(arguments, i64, number), parameter.getType()));
  }
  body.eraseArguments(0, parameterCount);
  main.removeArgAttrsAttr();
  main.setFunctionType(builder.getFunctionType(pointer, {}));
}

Exprs RuntimeCalls::call(abi::HostCall call, int64_t site,
                         ArrayRef<Expr> operands, TypeRange results) {
  Type i64 = builder.getI64Type(), i32 = builder.getI32Type();
  auto word = [&](size_t number) {
    return elementAddress(words, i64, intConstant(builder, 64, number));
  };
  wordCount = std::max({wordCount, operands.size(), results.size()});
  for (auto [number, operand] : llvm::enumerate(operands))
    storeTo(toSlot(operand), word(number));

  auto type = LLVM::LLVMFunctionType::get(
      i32, {frame.getType(), i32, i32, words.getType()});
  SmallVector<Value> arguments{
      callee, frame, intConstant(builder, 32, static_cast<uint32_t>(call)),
      intConstant(builder, 32, site), words};
  Value status = LLVM::CallOp::create(builder, type, arguments).getResult();
  successes.push_back(notEqual(Expr(builder, status), 0));

  Exprs values;
  for (auto [number, result] : llvm::enumerate(results))
    values.push_back(fromSlot(loadFrom(builder, i64, word(number)), result));
  return values;
}

LogicalResult RuntimeCalls::finish() {
  words.getDefiningOp<LLVM::AllocaOp>().setElemType(
      LLVM::LLVMArrayType::get(builder.getI64Type(), wordCount));

  ConversionTarget target(*main.getContext());
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  target.addIllegalDialect<scf::SCFDialect>();
  RewritePatternSet patterns(main.getContext());
  populateSCFToControlFlowConversionPatterns(patterns);
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  if (failed(applyFullConversion(main, target, std::move(patterns), config)))
    return failure();

  Block *exit = builder.createBlock(&main.getBody(), main.getBody().end());
  func::ReturnOp::create(builder);
  for (Value succeeded : successes) {
    Operation *test = succeeded.getDefiningOp();
    Block *block = test->getBlock();
    Block *rest = block->splitBlock(test->getNextNode());
    builder.setInsertionPointToEnd(block);
    cf::CondBranchOp::create(builder, succeeded, rest, exit);
  }
  return success();
}

} // namespace kybos::ir
