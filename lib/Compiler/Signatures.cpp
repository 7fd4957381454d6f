#include "Signatures.h"

#include "Stages/Stages.h"
#include "kybos/Dialect/DTypes.h"
#include "kybos/Transforms/Arrays.h"
#include "kybos/Transforms/Collectors.h"
#include "kybos/Transforms/Passes.h"

using namespace mlir;

namespace kybos::ir {

static uint64_t bitsOf(Attribute number) {
  if (auto real = dyn_cast<FloatAttr>(number))
    return real.getValue().bitcastToAPInt().getZExtValue();
  return cast<IntegerAttr>(number).getValue().getZExtValue();
}

Parameter describeParameter(std::string name, Type type, DType dtype) {
  Parameter parameter{std::move(name), dtype};
  if (auto array = dyn_cast<MemRefType>(type)) {
    parameter.isArray = true;
    for (int64_t extent : array.getShape())
      parameter.shape.push_back(ShapedType::isStatic(extent) ? extent
                                                             : dynamicExtent);
  }
  return parameter;
}

Result describeResult(Type type, DType dtype) {
  Result result{dtype};
  if (auto row = dyn_cast<MemRefType>(type)) {
    result.length = row.getNumElements();
    if (row.getRank() > 1)
      result.axes = row.getShape();
  }
  return result;
}

static Parameter readParameter(FunctionOpInterface function,
                               BlockArgument argument) {
  if (isCollectorType(argument.getType()))
    return describeCollector(getParameterName(argument), argument.getType(),
                             getTallyRank(argument));
  auto attribute = [&](StringRef name) {
    return function.getArgAttr(argument.getArgNumber(), name);
  };
  Parameter parameter = describeParameter(
      getParameterName(argument), argument.getType(),
      toDType(argument.getType(), !!attribute(KybosDialect::unsignedAttrName)));
  if (Attribute number = attribute(KybosDialect::defaultAttrName))
    parameter.defaultBits = bitsOf(number);
  if (parameter.isArray)
    parameter.isWritten = !llvm::all_of(
        getArrayUsers(argument), llvm::IsaPred<memref::LoadOp, memref::DimOp>);
  return parameter;
}

static Signature readSignature(FunctionOpInterface function,
                               ArrayRef<BlockArgument> parameters) {
  Signature signature{function.getName().str()};
  for (BlockArgument argument : parameters)
    signature.parameters.push_back(readParameter(function, argument));
  for (auto [number, type] : llvm::enumerate(function.getResultTypes())) {
    bool isUnsigned =
        !!function.getResultAttr(number, KybosDialect::unsignedAttrName);
    signature.results.push_back(
        describeResult(type, toDType(type, isUnsigned)));
  }
  return signature;
}

Signature readSignature(KernelOp kernel) {
  Signature signature = readSignature(kernel, kernel.getParameters());
  signature.precision = kernel.isFast() ? Precision::Fast : Precision::Exact;
  signature.takesRng = kernel.takesRng();
  signature.prints = describePrints(kernel);
  if (std::optional<StringRef> engine = kernel.getEngine();
      engine && dependsOnEngine(signature))
    signature.engine = parseEngine(*engine);
  return signature;
}

Artifact readSignatures(ModuleOp module) {
  Artifact artifact;
  if (isMarkedPortable(module)) {
    FailureOr<std::vector<Signature>> recorded = readRecordedSignatures(module);
    for (const Signature &signature : *recorded)
      artifact.kernels.push_back({signature});
  }
  for (auto kernel : module.getOps<KernelOp>())
    artifact.kernels.push_back({readSignature(kernel)});
  if (auto main = module.lookupSymbol<func::FuncOp>(mainName);
      main && !main->hasAttr(entryAttrName))
    artifact.main = {readSignature(main, main.getArguments())};
  return artifact;
}

} // namespace kybos::ir
