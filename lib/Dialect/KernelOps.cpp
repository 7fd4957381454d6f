#include "kybos/Dialect/Dialect.h"
#include "kybos/Dialect/Format.h"
#include "kybos/Runtime/Exceptions.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/FunctionImplementation.h"

using namespace mlir;
using namespace kybos::ir;

void KernelOp::build(OpBuilder &builder, OperationState &state, StringRef name,
                     FunctionType type) {
  state.addAttribute(getSymNameAttrName(state.name),
                     builder.getStringAttr(name));
  state.addAttribute(getFunctionTypeAttrName(state.name), TypeAttr::get(type));
  state.addRegion();
}

ParseResult KernelOp::parse(OpAsmParser &parser, OperationState &result) {
  auto buildType = [](Builder &builder, ArrayRef<Type> inputs,
                      ArrayRef<Type> results,
                      function_interface_impl::VariadicFlag, std::string &) {
    return builder.getFunctionType(inputs, results);
  };
  return function_interface_impl::parseFunctionOp(
      parser, result, /*allowVariadic=*/false,
      getFunctionTypeAttrName(result.name), buildType,
      getArgAttrsAttrName(result.name), getResAttrsAttrName(result.name));
}

void KernelOp::print(OpAsmPrinter &printer) {
  function_interface_impl::printFunctionOp(
      printer, *this, /*isVariadic=*/false, getFunctionTypeAttrName(),
      getArgAttrsAttrName(), getResAttrsAttrName());
}

bool KernelOp::takesRng() {
  return getArgumentTypes().size() > 1 && isa<RngType>(getArgumentTypes()[1]);
}

static bool isRowType(Type type) {
  auto row = dyn_cast<MemRefType>(type);
  return isArrayType(type) && row.getRank() > 0 && row.hasStaticShape();
}

LogicalResult KernelOp::verify() {
  ArrayRef<Type> inputs = getArgumentTypes();
  if (inputs.empty() || !inputs.front().isSignlessInteger(64))
    return emitOpError("must take the item, an i64, as its first parameter");
  for (Type type : inputs.drop_front(takesRng() ? 2 : 1)) {
    if (isa<RngType>(type))
      return emitOpError("may take a stream only as its second parameter");
    if (!isScalarType(type) && !isArrayType(type) &&
        !isa<TallyType, BankType>(type))
      return emitOpError("cannot take ")
             << type
             << ": a parameter is an i1, i8, i16, i32, i64, f16, bf16, f32 or "
                "f64, or "
             << "a memref of one with the default layout and a rank up to "
             << maxArrayRank;
  }
  for (Type type : getResultTypes())
    if (!isScalarType(type) && !isRowType(type))
      return emitOpError("cannot return ")
             << type
             << ": a result is an i1, i8, i16, i32, i64, f16, bf16, f32 or "
                "f64, or a "
             << "memref of one with static extents";
  if (getPrecision() && !isFast() && getPrecision() != "exact")
    return emitOpError("has the precision '")
           << *getPrecision() << "', which is neither 'exact' nor 'fast'";
  try {
    kybos::parseEngine(getEngine().value_or("philox"));
  } catch (const kybos::ValueError &error) {
    return emitError(error.what());
  }
  return success();
}

LogicalResult ReturnOp::verify() {
  ArrayRef<Type> expected =
      cast<KernelOp>((*this)->getParentOp()).getResultTypes();
  if (!llvm::equal(getOperandTypes(), expected))
    return emitOpError("gives (")
           << getOperandTypes() << "), but the kernel returns (" << expected
           << ")";
  return success();
}

LogicalResult CheckOp::verify() {
  if (getDetails().size() > 2)
    return emitOpError("can show at most two details");
  return verifyPattern(*this, getMessage(), getDetails().getTypes());
}

LogicalResult CheckOp::canonicalize(CheckOp op, PatternRewriter &rewriter) {
  if (!matchPattern(op.getCondition(), m_One()))
    return failure();
  rewriter.eraseOp(op);
  return success();
}
