#include "kybos/Dialect/Dialect.h"
#include "kybos/Dialect/Format.h"

using namespace mlir;
using namespace kybos::ir;

/// The type of the values that a bank's field takes.
static Type withoutSign(Type field) {
  if (field.isUnsignedInteger() && !field.isInteger(1))
    return IntegerType::get(field.getContext(), field.getIntOrFloatBitWidth());
  return field;
}

static bool fitsField(Type value, Type field) {
  return value == withoutSign(field);
}

static LogicalResult verifyInKernel(Operation *op) {
  auto function = op->getParentOfType<FunctionOpInterface>();
  if (function && !isa<KernelOp>(function) && function.getName() == "main")
    return op->emitOpError("runs in a kernel, and cannot be used in @main");
  return success();
}

static LogicalResult verifyRank(Operation *op, size_t rank) {
  if (rank > maxArrayRank)
    return op->emitOpError("has ")
           << rank << " axes, but a tally has at most " << maxArrayRank;
  return success();
}

LogicalResult BankType::verify(function_ref<InFlightDiagnostic()> emitError,
                               ArrayRef<Type> fields, ArrayAttr names) {
  if (fields.empty())
    return emitError() << "a bank needs at least one field";
  for (Type field : fields)
    if (!isScalarType(withoutSign(field)))
      return emitError() << "a bank cannot hold " << field
                         << ": a field is a scalar, such as f64, i32 or ui32";
  if (names && (names.size() != fields.size() ||
                !llvm::all_of(names, llvm::IsaPred<StringAttr>)))
    return emitError() << "a bank's names must be one string for each field";
  return success();
}

LogicalResult TallyAddOp::verify() {
  if (getIsUnsigned() && !getValue().getType().isInteger())
    return emitOpError("marks ") << getValue().getType() << " as unsigned";
  if (failed(verifyRank(*this, getIndices().size())))
    return failure();
  return verifyInKernel(*this);
}

LogicalResult TallyDimOp::verify() { return verifyInKernel(*this); }

LogicalResult BankAppendOp::verify() {
  if (!llvm::equal(getValues().getTypes(), getBank().getType().getFields(),
                   fitsField))
    return emitOpError("cannot append (")
           << getValues().getTypes() << ") to " << getBank().getType();
  return verifyInKernel(*this);
}

LogicalResult DebugPrintOp::verify() {
  constexpr size_t maxValues = 256;
  if (getValues().size() > maxValues)
    return emitError("one print can show at most ")
           << maxValues << " numbers, and this has " << getValues().size();
  if (failed(verifyPattern(*this, getFormat(), getValues().getTypes())))
    return failure();
  return verifyInKernel(*this);
}

LogicalResult TallyCreateOp::verify() {
  return verifyRank(*this, getSizes().size());
}

LogicalResult TallyReadOp::verify() {
  if (!isArrayType(getType()))
    return emitOpError("needs the default layout and a rank up to ")
           << maxArrayRank;
  return success();
}

LogicalResult BankReadOp::verify() {
  ArrayRef<Type> fields = getBank().getType().getFields();
  if (getField() >= fields.size())
    return emitOpError("reads field ")
           << getFieldAttr().getInt() << " of " << fields.size();
  auto expected =
      MemRefType::get({ShapedType::kDynamic}, withoutSign(fields[getField()]));
  if (getType() != expected)
    return emitOpError("must return ") << expected;
  return success();
}
