#include "Launches/Fit.h"

#include "Arrays/ArrayMemory.h"
#include "Collectors/BankState.h"
#include "Support/Text.h"
#include "kybos/Runtime/Distribution.h"

using namespace kybos;
using namespace kybos::detail;

namespace {

using Misfit = std::optional<std::string>;

std::string describeType(const Parameter &parameter) {
  if (parameter.collector == Collector::Tally)
    return concat("a tally of rank ", parameter.shape.size());
  if (parameter.collector == Collector::Bank)
    return "a bank of " + describe(parameter.fields);
  if (!parameter.isArray)
    return std::string(toString(parameter.dtype));
  return concat("an array of ", toString(parameter.dtype), " of rank ",
                parameter.shape.size());
}

std::string describeType(const Result &result) {
  if (!result.length)
    return std::string(toString(result.dtype));
  if (!result.axes.empty())
    return concat("an array of ", toString(result.dtype), " of shape ",
                  describe(result.axes));
  return concat("a row of ", *result.length, " ", toString(result.dtype));
}

template <typename InCode, typename InKernel>
std::string contrast(std::string_view what, const InCode &inCode,
                     const InKernel &inKernel) {
  return concat(what, " is ", inCode, " in the code and ", inKernel,
                " in the kernel");
}

Misfit compare(const Parameter &code, const Parameter &kernel,
               const Array *argument) {
  auto name = [&] { return concat("parameter `", kernel.name, "`"); };
  if (toSigned(code.dtype) != toSigned(kernel.dtype) ||
      code.isArray != kernel.isArray || code.collector != kernel.collector ||
      code.fields != kernel.fields || code.shape.size() != kernel.shape.size())
    return contrast(name(), describeType(code), describeType(kernel));
  if (code.isWritten && !kernel.isWritten)
    return concat("the code writes ", name(), ", which the kernel only reads");
  for (size_t axis = 0; axis < code.shape.size(); ++axis) {
    int64_t given = argument ? argument->shape()[axis] : kernel.shape[axis];
    if (code.shape[axis] != dynamicExtent && code.shape[axis] != given)
      return concat("the code needs size ", code.shape[axis], " on axis ", axis,
                    " of ", name(), ", which ",
                    given == dynamicExtent ? "may have any"
                                           : concat("has size ", given));
  }
  return std::nullopt;
}

Misfit compare(const Signature &code, const Signature &kernel,
               const Arguments &arguments) {
  if (code.takesRng != kernel.takesRng)
    return concat("only the ", code.takesRng ? "code" : "kernel",
                  " takes an rng");
  if (code.prints != kernel.prints)
    return "the two print different things";
  if (code.engine != kernel.engine)
    return contrast("the engine", toString(code.engine),
                    toString(kernel.engine));
  if (code.parameters.size() != kernel.parameters.size())
    return contrast("the number of parameters", code.parameters.size(),
                    kernel.parameters.size());
  if (code.results.size() != kernel.results.size())
    return contrast("the number of results", code.results.size(),
                    kernel.results.size());
  for (size_t i = 0; i < code.parameters.size(); ++i)
    if (Misfit misfit = compare(
            code.parameters[i], kernel.parameters[i],
            arguments.empty() ? nullptr : std::get_if<Array>(&arguments[i])))
      return misfit;
  for (size_t i = 0; i < code.results.size(); ++i) {
    const Result &given = code.results[i], &wanted = kernel.results[i];
    if (toSigned(given.dtype) != toSigned(wanted.dtype) ||
        given.length.value_or(1) != wanted.length.value_or(1))
      return contrast(concat("result ", i), describeType(given),
                      describeType(wanted));
  }
  return std::nullopt;
}

} // namespace

Misfit detail::findMisfit(const Code &code, const Signature &kernel,
                          const Arguments &arguments) {
  if (!code.signature)
    return std::nullopt;
  return compare(*code.signature, kernel, arguments);
}
