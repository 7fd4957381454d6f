#include "Launches/Request.h"

#include "Arrays/ArrayMemory.h"
#include "Launches/Modes.h"
#include "Queues/ScopeStack.h"
#include "Support/Text.h"
#include "kybos/Runtime/Error.h"

using namespace kybos;
using namespace kybos::detail;

namespace {

void checkMode(const Signature &signature, LaunchMode mode) {
  bool takesResults = storesResults(mode) || reducesResults(mode);
  if (!takesResults && !signature.results.empty())
    throw TypeError(concat("kernel `", signature.name,
                           "` returns values; use map, sum or mean"));
  if (takesResults && signature.results.empty())
    throw TypeError(
        concat("kernel `", signature.name, "` returns nothing; use launch"));
}

void checkItems(Items items) {
  if (items.count < 0)
    throw ValueError(concat("the item count is negative: ", items.count));
  if (items.first < 0)
    throw ValueError(concat("the first item is negative: ", items.first));
  if (items.count > INT64_MAX - items.first)
    throw OverflowError("items must end below 2^63");
}

void checkCount(const Signature &signature, size_t given) {
  size_t expected = signature.parameters.size();
  if (given == expected)
    return;
  std::vector<std::string_view> names;
  for (const Parameter &parameter : signature.parameters)
    names.push_back(parameter.name);
  throw TypeError(concat(
      "kernel `", signature.name, "(", join(names), ")` takes ", expected,
      expected == 1 ? " argument" : " arguments", ", got ", given));
}

template <typename Kind, typename... Parts>
[[noreturn]] void refuse(const Signature &signature, const Parameter &parameter,
                         const Parts &...parts) {
  throw Kind(concat("argument `", parameter.name, "` of kernel `",
                    signature.name, "`: ", parts...));
}

void checkArray(const Signature &signature, const Parameter &parameter,
                const Array &array) {
  if (array.dtype() != parameter.dtype)
    refuse<TypeError>(signature, parameter, "expected an array of ",
                      toString(parameter.dtype), ", got one of ",
                      toString(array.dtype()));
  if (array.rank() != parameter.shape.size())
    refuse<TypeError>(signature, parameter, "expected an array of rank ",
                      parameter.shape.size(), ", got one of shape ",
                      describe(array.shape()));
  for (size_t axis = 0; axis < array.rank(); ++axis)
    if (parameter.shape[axis] != dynamicExtent &&
        parameter.shape[axis] != array.shape()[axis])
      refuse<ValueError>(signature, parameter, "expected size ",
                         parameter.shape[axis], " on axis ", axis, ", got ",
                         array.shape()[axis]);
  if (parameter.isWritten && array.isReadOnly())
    refuse<ValueError>(signature, parameter,
                       "the kernel writes it, but the array is read-only");
}

void checkArgument(const Signature &signature, const Parameter &parameter,
                   Argument &argument) {
  const auto *array = std::get_if<Array>(&argument);
  if (parameter.isArray != (array != nullptr))
    refuse<TypeError>(signature, parameter, "expected ",
                      array ? "a scalar" : "an array", " of ",
                      toString(parameter.dtype), ", got ",
                      array ? "an array" : "a scalar");
  if (array)
    return checkArray(signature, parameter, *array);
  try {
    argument = std::get<Scalar>(argument).convertTo(parameter.dtype);
  } catch (const TypeError &error) {
    refuse<TypeError>(signature, parameter, error.what());
  } catch (const OverflowError &error) {
    refuse<OverflowError>(signature, parameter, error.what());
  }
}

Queue chooseQueue(const Signature &signature, const Arguments &arguments,
                  const Placement &on) {
  QueueChoice choice(on, "the launch");
  try {
    for (size_t i = 0; i < arguments.size(); ++i)
      if (const auto *array = std::get_if<Array>(&arguments[i]))
        choice.add(signature.parameters[i].name, *array);
  } catch (const ValueError &error) {
    throw ValueError(concat("kernel `", signature.name, "`: ", error.what()));
  }
  return choice.result();
}

} // namespace

void QueueChoice::add(std::string_view name, const Array &operand) {
  if (operand.isHostOperand())
    return;
  if (!queue) {
    queue = preferredQueue(operand.device());
    decider = name;
  } else if (queue->device() != operand.device()) {
    throw ValueError(concat(
        "`", name, "` is on ", operand.device().filterString(), ", but ",
        decider.empty() ? std::string(work) : concat("`", decider, "`"),
        " is on ", queue->device().filterString(), "; move it with `to`"));
  }
}

Queue QueueChoice::result() const { return queue ? *queue : getCurrentQueue(); }

Items Items::range(int64_t begin, int64_t end) {
  Items items(0);
  items.first = begin;
  checkItems(items);
  items.count = end > begin ? end - begin : 0;
  return items;
}

LaunchRequest detail::makeRequest(const Kernel &kernel, LaunchMode mode,
                                  Items items, Arguments arguments,
                                  const Placement &on) {
  const Signature &signature = kernel.signature();
  checkMode(signature, mode);
  checkItems(items);
  checkCount(signature, arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i)
    checkArgument(signature, signature.parameters[i], arguments[i]);
  Queue queue = chooseQueue(signature, arguments, on);
  return {kernel, std::move(queue), mode, items, std::move(arguments)};
}

GeneratorState detail::takeState(const LaunchOptions &options) {
  if (const auto *state = std::get_if<GeneratorState>(&options.generator))
    return *state;
  const auto *given = std::get_if<Generator>(&options.generator);
  return Generator(given ? *given : defaultGenerator()).reserve(1);
}

void detail::raiseFailure(const Launch &launch,
                          std::span<const FailureSite> sites,
                          const abi::Failure &failure) {
  if (static_cast<uint64_t>(failure.site) >= sites.size())
    throw ArtifactError(concat("kernel `", launch.kernel.name(),
                               "` failed in item ", failure.item,
                               " at a check that its code does not list"));
  throw LaunchError(sites[failure.site], failure.details, failure.item);
}
