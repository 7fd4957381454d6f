#include "kybos/Dialect/Dialect.h"
#include "kybos/Dialect/Format.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace kybos::ir;

/// Whether the types can describe one value; the runtime checks the rest.
static bool areCompatible(Type given, Type expected) {
  if (!isa<MemRefType>(given) || !isa<MemRefType>(expected))
    return given == expected;
  return getElementTypeOrSelf(given) == getElementTypeOrSelf(expected) &&
         succeeded(verifyCompatibleShape(given, expected));
}

LogicalResult YieldOp::verify() {
  TypeRange expected = (*this)->getParentOp()->getResultTypes();
  if (!llvm::equal(getOperandTypes(), expected))
    return emitOpError("gives (")
           << getOperandTypes() << "), but the context returns (" << expected
           << ")";
  return success();
}

LogicalResult AllocOp::verify() {
  MemRefType type = getType();
  if (!isArrayType(type))
    return emitOpError("needs the default layout and a rank up to ")
           << maxArrayRank;
  if (getSizes().size() != type.getNumDynamicDims())
    return emitOpError("has ")
           << getSizes().size() << " sizes for " << type.getNumDynamicDims()
           << " dynamic extents";
  return success();
}

LogicalResult CopyOp::verify() {
  if (!areCompatible(getSource().getType(), getTarget().getType()))
    return emitOpError("cannot copy ")
           << getSource().getType() << " to " << getTarget().getType();
  return success();
}

LogicalResult FillOp::verify() {
  return verifyFill(*this, getDistribution(),
                    getBuffer().getType().getElementType(),
                    getParameters().getTypes());
}

LogicalResult DeclareFillOp::verify() {
  if (getSignature().getNumResults() != 1)
    return emitOpError("needs one result, the type of a value");
  return verifyFill(*this, getDistribution(), getSignature().getResult(0),
                    getSignature().getInputs());
}

LogicalResult MatmulOp::verify() {
  Type element = getOut().getType().getElementType();
  for (MemRefType type :
       {getLeft().getType(), getRight().getType(), getOut().getType()})
    if (!isa<FloatType>(element) || type.getElementType() != element ||
        type.getRank() < 2)
      return emitOpError("needs matrices that are all of f32 or all of f64");
  return success();
}

static bool canShow(FormatField field, Type type) {
  Type element = getElementTypeOrSelf(type);
  switch (field.style) {
  case 'u':
    return element.isIntOrIndex();
  case 'x':
    return element.isIntOrIndexOrFloat();
  case 'e':
  case 'f':
    return isa<FloatType>(element);
  default:
    return true;
  }
}

LogicalResult PrintOp::verify() {
  FailureOr<Format> format =
      parseFormat(*this, getFormat(), getValues().size());
  if (failed(format))
    return failure();
  for (auto [field, type] : llvm::zip(format->fields, getValues().getTypes()))
    if (!canShow(field, type))
      return emitOpError("cannot show ")
             << type << " in the style '" << field.style << "'";
  return success();
}

/// Gives null for a flattened kernel, whose signature is gone, and for a
/// gradient, whose launches are checked once it has become a kernel.
static FailureOr<KernelOp> verifyArguments(LaunchOpInterface launch,
                                           SymbolTableCollection &symbols) {
  FlatSymbolRefAttr name = launch.getKernelAttr();
  Operation *symbol = symbols.lookupNearestSymbolFrom(launch, name);
  if (symbol && (symbol->hasAttr(entryAttrName) || isa<GradientOp>(symbol)))
    return KernelOp();
  auto kernel = dyn_cast_or_null<KernelOp>(symbol);
  if (!kernel)
    return launch.emitOpError("names ") << name << ", which is not a kernel";
  if (launch.getGenerator() && !kernel.takesRng())
    return launch.emitOpError("has a generator, but ")
           << name << " takes no stream";
  // The kernel's own verifier may not have run yet.
  ArrayRef<Type> expected = kernel.getArgumentTypes();
  if (!expected.empty())
    expected = expected.drop_front(kernel.takesRng() ? 2 : 1);
  TypeRange given = launch.getArgs().getTypes();
  if (given.size() != expected.size() ||
      !llvm::all_of_zip(given, expected, areCompatible))
    return launch.emitOpError("passes (")
           << given << "), but " << name << " takes (" << expected << ")";
  return kernel;
}

/// Checks a launch whose results follow from the kernel's by `resultsFor`,
/// which gives none for a result that the launch cannot take.
static LogicalResult
verifyCollecting(LaunchOpInterface launch, SymbolTableCollection &symbols,
                 function_ref<SmallVector<Type>(Type)> resultsFor) {
  FailureOr<KernelOp> kernel = verifyArguments(launch, symbols);
  if (failed(kernel) || !*kernel)
    return kernel;
  if (kernel->getResultTypes().empty())
    return launch.emitOpError("needs a kernel with results; run ")
           << launch.getKernelAttr() << " with 'kybos.launch'";
  SmallVector<Type> expected;
  for (Type type : kernel->getResultTypes()) {
    SmallVector<Type> results = resultsFor(type);
    if (results.empty())
      return launch.emitOpError("reduces only scalars, but ")
             << launch.getKernelAttr() << " returns " << type;
    expected.append(results);
  }
  if (!llvm::equal(launch->getResultTypes(), expected))
    return launch.emitOpError("must return (") << expected << ")";
  return success();
}

LogicalResult LaunchOp::verifySymbolUses(SymbolTableCollection &symbols) {
  FailureOr<KernelOp> kernel = verifyArguments(*this, symbols);
  if (failed(kernel) || !*kernel)
    return kernel;
  if (!kernel->getResultTypes().empty())
    return emitOpError("would drop the results of ")
           << getKernelAttr() << "; use 'kybos.map', 'kybos.sum' or "
           << "'kybos.mean'";
  return success();
}

LogicalResult MapOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyCollecting(*this, symbols, [](Type type) -> SmallVector<Type> {
    SmallVector<int64_t> shape{ShapedType::kDynamic};
    if (auto row = dyn_cast<MemRefType>(type))
      llvm::append_range(shape, row.getShape());
    return {MemRefType::get(shape, getElementTypeOrSelf(type))};
  });
}

LogicalResult SumOp::verifySymbolUses(SymbolTableCollection &symbols) {
  Builder builder(getContext());
  return verifyCollecting(*this, symbols, [&](Type type) -> SmallVector<Type> {
    if (isa<MemRefType>(type))
      return {};
    if (isa<FloatType>(type))
      return {builder.getF64Type()};
    return {builder.getI64Type()};
  });
}

LogicalResult MeanOp::verifySymbolUses(SymbolTableCollection &symbols) {
  Type f64 = Float64Type::get(getContext());
  return verifyCollecting(*this, symbols, [&](Type type) {
    return SmallVector<Type>(isa<MemRefType>(type) ? 0 : 2, f64);
  });
}
