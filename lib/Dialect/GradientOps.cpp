#include "kybos/Dialect/Dialect.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace kybos::ir;

LogicalResult GradientOp::verifySymbolUses(SymbolTableCollection &symbols) {
  Operation *symbol = symbols.lookupNearestSymbolFrom(*this, getKernelAttr());
  if (isa_and_nonnull<GradientOp>(symbol))
    return emitOpError("names ")
           << getKernelAttr()
           << ", which is itself a gradient; only first derivatives are made";
  auto kernel = dyn_cast_or_null<KernelOp>(symbol);
  if (!kernel)
    return emitOpError("names ")
           << getKernelAttr() << ", which is not a kernel";
  if (kernel.getNumResults() == 0)
    return emitOpError("needs a kernel with results, and ")
           << getKernelAttr() << " has none";
  if (std::optional<ArrayRef<int64_t>> kept = getOutputs();
      kept &&
      (kept->empty() || kept->front() < 0 ||
       kept->back() >= kernel.getNumResults() ||
       std::ranges::adjacent_find(*kept, std::greater_equal()) != kept->end()))
    return emitOpError(
               "must list one or more results in rising order, from 0 to ")
           << kernel.getNumResults() - 1;
  if (getInputs().empty())
    return emitOpError("needs at least one input");

  // The kernel's own verifier may not have run yet.
  ArrayRef<Type> parameters = kernel.getArgumentTypes();
  if (!parameters.empty())
    parameters = parameters.drop_front(kernel.takesRng() ? 2 : 1);
  llvm::SmallDenseSet<size_t> seen;
  for (int64_t input : getInputs()) {
    auto position = static_cast<size_t>(input);
    if (position >= parameters.size())
      return emitOpError("names the input ")
             << input << ", but a launch of " << getKernelAttr() << " passes "
             << parameters.size() << ", which count from 0";
    if (!isa<FloatType>(getElementTypeOrSelf(parameters[position])))
      return emitOpError("names the input ")
             << input << ", which is " << parameters[position]
             << "; only floats and arrays of them have derivatives";
    if (!seen.insert(position).second)
      return emitOpError("names the input ") << input << " twice";
  }
  return success();
}
