#include "Signatures.h"

#include "kybos/Dialect/DTypes.h"
#include "kybos/Transforms/Arrays.h"
#include "kybos/Transforms/Passes.h"

using namespace mlir;

namespace kybos::ir {

static uint64_t bitsOf(Attribute number) {
  if (auto real = dyn_cast<FloatAttr>(number))
    return real.getValue().bitcastToAPInt().getZExtValue();
  return cast<IntegerAttr>(number).getValue().getZExtValue();
}

static Parameter readParameter(FunctionOpInterface function,
                               BlockArgument argument) {
  auto attribute = [&](StringRef name) {
    return function.getArgAttr(argument.getArgNumber(), name);
  };
  Parameter parameter{
      getParameterName(argument),
      toDType(argument.getType(), !!attribute(KybosDialect::unsignedAttrName))};
  if (Attribute number = attribute(KybosDialect::defaultAttrName))
    parameter.defaultBits = bitsOf(number);
  if (auto array = dyn_cast<MemRefType>(argument.getType())) {
    parameter.isArray = true;
    for (int64_t extent : array.getShape())
      parameter.shape.push_back(ShapedType::isStatic(extent) ? extent
                                                             : dynamicExtent);
    parameter.isWritten = !llvm::all_of(
        getArrayUsers(argument), llvm::IsaPred<memref::LoadOp, memref::DimOp>);
  }
  return parameter;
}

static Signature readSignature(FunctionOpInterface function,
                               ArrayRef<BlockArgument> parameters) {
  Signature signature{function.getName().str()};
  for (BlockArgument argument : parameters)
    signature.parameters.push_back(readParameter(function, argument));
  for (auto [number, type] : llvm::enumerate(function.getResultTypes())) {
    Result &result = signature.results.emplace_back();
    result.dtype = toDType(
        type, !!function.getResultAttr(number, KybosDialect::unsignedAttrName));
    if (auto row = dyn_cast<MemRefType>(type))
      result.length = row.getNumElements();
  }
  return signature;
}

Artifact readSignatures(ModuleOp module) {
  Artifact artifact;
  for (auto kernel : module.getOps<KernelOp>()) {
    Signature signature = readSignature(kernel, kernel.getParameters());
    signature.precision = kernel.isFast() ? Precision::Fast : Precision::Exact;
    signature.takesRng = kernel.takesRng();
    artifact.kernels.push_back({signature});
  }
  if (auto main = module.lookupSymbol<func::FuncOp>(mainName))
    artifact.main = {readSignature(main, main.getArguments())};
  return artifact;
}

} // namespace kybos::ir
