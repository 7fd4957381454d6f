#include "kybos/Dialect/Dialect.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace kybos::ir;

/// A draw's parameters have the type of its value, so one type is written.
static ParseResult
parseDrawType(OpAsmParser &parser,
              ArrayRef<OpAsmParser::UnresolvedOperand> parameters,
              SmallVectorImpl<Type> &parameterTypes, Type &valueType) {
  if (parser.parseType(valueType))
    return failure();
  parameterTypes.assign(parameters.size(), valueType);
  return success();
}

static void printDrawType(OpAsmPrinter &printer, Operation *, OperandRange,
                          TypeRange, Type valueType) {
  printer << valueType;
}

#include "kybos/Dialect/Dialect.cpp.inc"
#include "kybos/Dialect/Enums.cpp.inc"
#include "kybos/Dialect/Interfaces.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "kybos/Dialect/Types.cpp.inc"

#define GET_OP_CLASSES
#include "kybos/Dialect/Ops.cpp.inc"

namespace {
struct KybosInliner : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  /// A context has one block, and so has a kernel once it is prepared.
  bool isLegalToInline(Region *, Region *source, bool,
                       IRMapping &) const final {
    return source->hasOneBlock();
  }
  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
};
} // namespace

void KybosDialect::initialize() {
  addInterfaces<KybosInliner>();
  addTypes<
#define GET_TYPEDEF_LIST
#include "kybos/Dialect/Types.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "kybos/Dialect/Ops.cpp.inc"
      >();
}

Operation *KybosDialect::materializeConstant(OpBuilder &builder,
                                             Attribute value, Type type,
                                             Location loc) {
  return arith::ConstantOp::materialize(builder, value, type, loc);
}

static LogicalResult verifySignatureAttribute(Operation *op, Type type,
                                              NamedAttribute attribute) {
  if (attribute.getName() != KybosDialect::unsignedAttrName)
    return op->emitOpError("has the unknown attribute ") << attribute.getName();
  Type element = getElementTypeOrSelf(type);
  if (!element.isSignlessInteger() || element.isInteger(1))
    return op->emitOpError("marks ")
           << type << " as unsigned, but only i8, i16, i32 and i64 can be";
  return success();
}

LogicalResult KybosDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                     unsigned argIndex,
                                                     NamedAttribute attribute) {
  auto function = cast<FunctionOpInterface>(op);
  Type type = function.getArgumentTypes()[argIndex];
  if (attribute.getName() != defaultAttrName)
    return verifySignatureAttribute(op, type, attribute);
  if (isa<KernelOp>(op) || function.getName() != "main")
    return op->emitOpError("has a default, but only parameters of @main can");
  if (!isa<IntegerAttr, FloatAttr>(attribute.getValue()) ||
      cast<TypedAttr>(attribute.getValue()).getType() != type)
    return op->emitOpError("has the default ")
           << attribute.getValue() << " for a parameter of type " << type;
  return success();
}

LogicalResult KybosDialect::verifyRegionResultAttribute(
    Operation *op, unsigned, unsigned resultIndex, NamedAttribute attribute) {
  Type type = cast<FunctionOpInterface>(op).getResultTypes()[resultIndex];
  return verifySignatureAttribute(op, type, attribute);
}

bool kybos::ir::isScalarType(Type type) {
  return type.isF32() || type.isF64() || isHalfType(type) ||
         type.isSignlessInteger(1) || type.isSignlessInteger(8) ||
         type.isSignlessInteger(16) || type.isSignlessInteger(32) ||
         type.isSignlessInteger(64);
}

bool kybos::ir::isArrayType(Type type) {
  auto array = dyn_cast<MemRefType>(type);
  return array && isScalarType(array.getElementType()) &&
         array.getLayout().isIdentity() && !array.getMemorySpace() &&
         array.getRank() <= maxArrayRank;
}

std::string kybos::ir::getParameterName(BlockArgument parameter) {
  if (auto name = dyn_cast<NameLoc>(parameter.getLoc()))
    return name.getName().str();
  return "arg" + std::to_string(parameter.getArgNumber());
}

LogicalResult kybos::ir::verifyHostOnly(Operation *op) {
  if (op->getParentOfType<KernelOp>())
    return op->emitOpError("runs on the host and cannot be used in a kernel");
  return success();
}
