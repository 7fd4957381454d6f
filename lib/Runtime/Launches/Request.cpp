#include "Launches/Request.h"

#include "Arrays/ArrayMemory.h"
#include "Collectors/BankState.h"
#include "Launches/Modes.h"
#include "Queues/ScopeStack.h"
#include "Support/Text.h"
#include "kybos/Runtime/Error.h"

#include <algorithm>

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
  for (const Result &result : signature.results)
    if (reducesResults(mode) && isHalf(result.dtype))
      throw TypeError(concat("kernel `", signature.name, "` returns ",
                             toString(result.dtype),
                             ", which is only for storage; use map, or return "
                             "an f32"));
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

void checkTally(const Signature &signature, const Parameter &parameter,
                const Tally &tally) {
  size_t rank = parameter.shape.size();
  if (parameter.isWritten && tally.shape().size() != rank)
    refuse<TypeError>(signature, parameter, "the kernel adds with ", rank,
                      rank == 1 ? " index" : " indices",
                      ", but the tally has shape ", describe(tally.shape()));
}

/// The kernel's fields need no names.
void checkBank(const Signature &signature, const Parameter &parameter,
               const Bank &bank) {
  if (!std::ranges::equal(parameter.fields, bank.fields(),
                          [](const Field &wanted, const Field &given) {
                            return wanted.dtype == given.dtype &&
                                   (wanted.name.empty() ||
                                    wanted.name == given.name);
                          }))
    refuse<TypeError>(signature, parameter, "expected a bank of ",
                      describe(parameter.fields), ", got one of ",
                      describe(bank.fields()));
}

/// Two journals would lose the order in which an item appends to them.
void checkBanksApart(const Signature &signature, const Arguments &arguments) {
  for (size_t i = 0; i < arguments.size(); ++i)
    if (const auto *bank = arguments[i].bank())
      for (size_t j = 0; j < i; ++j)
        if (const auto *other = arguments[j].bank(); other && *other == *bank)
          refuse<ValueError>(
              signature, signature.parameters[i], "it is the same bank as `",
              signature.parameters[j].name, "`; pass a bank only once");
}

void checkArgument(const Signature &signature, const Parameter &parameter,
                   Argument &argument) {
  constexpr std::array<std::string_view, 4> kinds{"a scalar", "an array",
                                                  "a tally", "a bank"};
  bool isCollector = parameter.collector != Collector::None;
  size_t expected = isCollector ? 1 + static_cast<size_t>(parameter.collector)
                                : parameter.isArray;
  size_t given = argument.tally() ? 2 : argument.bank() ? 3 : argument.index();
  if (given != expected)
    refuse<TypeError>(signature, parameter, "expected ", kinds[expected],
                      isCollector ? ""
                                  : concat(" of ", toString(parameter.dtype)),
                      ", got ", kinds[given]);
  if (const auto *array = std::get_if<Array>(&argument))
    return checkArray(signature, parameter, *array);
  if (const auto *tally = argument.tally())
    return checkTally(signature, parameter, *tally);
  if (const auto *bank = argument.bank())
    return checkBank(signature, parameter, *bank);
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
    constexpr std::string_view remedy =
        "create it with no device, or on that one";
    for (size_t i = 0; i < arguments.size(); ++i) {
      const std::string &name = signature.parameters[i].name;
      if (const auto *array = std::get_if<Array>(&arguments[i]))
        choice.add(name, *array);
      else if (const auto *tally = arguments[i].tally())
        choice.add(name, tally->device(), remedy);
      else if (const auto *bank = arguments[i].bank())
        choice.add(name, bank->device(), remedy);
    }
  } catch (const ValueError &error) {
    throw ValueError(concat("kernel `", signature.name, "`: ", error.what()));
  }
  return choice.result();
}

} // namespace

void QueueChoice::add(std::string_view name, const Array &operand) {
  if (!operand.isHostOperand())
    add(name, operand.device(), "move it with `to`");
}

void QueueChoice::add(std::string_view name, std::optional<Device> device,
                      std::string_view remedy) {
  if (!device)
    return;
  if (!queue) {
    queue = preferredQueue(*device);
    decider = name;
  } else if (queue->device() != *device) {
    throw ValueError(
        concat("`", name, "` is on ", device->filterString(), ", but ",
               decider.empty() ? std::string(work) : concat("`", decider, "`"),
               " is on ", queue->device().filterString(), "; ", remedy));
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
  checkBanksApart(signature, arguments);
  Queue queue = chooseQueue(signature, arguments, on);
  return {kernel, std::move(queue), mode, items, std::move(arguments)};
}

void detail::checkResults(const LaunchRequest &request,
                          std::span<const Array> results) {
  const Signature &signature = request.kernel.signature();
  if (results.size() != signature.results.size())
    throw TypeError(concat("kernel `", signature.name, "` has ",
                           signature.results.size(), " results, but got ",
                           results.size(), " arrays for them"));
  Device device = request.queue.device();
  for (size_t i = 0; i < results.size(); ++i) {
    const Array &array = results[i];
    Shape shape = signature.results[i].shape();
    shape.insert(shape.begin(), request.items.count);
    bool isThere = array.isHostOperand() ? device.backend() == Backend::Native
                                         : array.device() == device;
    if (array.dtype() != signature.results[i].dtype || array.shape() != shape ||
        !array.isContiguous() || array.isReadOnly() || !isThere)
      throw ValueError(concat("result ", i, " of kernel `", signature.name,
                              "` needs a writable, contiguous array of ",
                              toString(signature.results[i].dtype),
                              " and shape ", describe(shape), " on ",
                              device.filterString()));
  }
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
