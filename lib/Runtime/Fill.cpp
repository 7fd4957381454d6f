#include "kybos/Runtime/Fill.h"

#include "FillParameters.h"
#include "Request.h"
#include "State.h"

using namespace kybos;
using namespace kybos::detail;

/// A kernel's arrays have one axis, which may have any stride.
static bool isFlat(const Array &array) {
  return array.rank() == 1 || array.isContiguous();
}

static Array flatten(const Array &array) {
  Array signless = array.reinterpret(toSigned(array.dtype()));
  return array.rank() == 1 ? signless : signless.reshape({array.size()});
}

/// The queue that a launch with these operands would go to.
static Queue findQueue(const Arguments &parameters, const Array &out,
                       const Placement &on) {
  if (on.queue())
    return *on.queue();
  if (!out.isHostOperand())
    return preferredQueue(out.device());
  for (const Argument &parameter : parameters)
    if (const auto *array = std::get_if<Array>(&parameter);
        array && !array->isHostOperand())
      return preferredQueue(array->device());
  return on.queueOrCurrent();
}

Event kybos::fill(const FillPrograms &programs, Generator &generator,
                  std::string_view distribution, Arguments parameters,
                  const Array &out, const FillOptions &options) {
  FillSignature signature{&getDistribution(distribution),
                          toSigned(out.dtype())};
  checkFill(*signature.distribution, parameters, out, options.endpoint);
  Queue queue = findQueue(parameters, out, options.on);

  // The seed, the stream and the position come first, and are known last.
  Arguments arguments(3, Scalar(int64_t{0}));
  for (const Argument &parameter : parameters) {
    const auto *array = std::get_if<Array>(&parameter);
    DType dtype =
        toSigned(array ? array->dtype() : std::get<Scalar>(parameter).dtype());
    signature.operands.push_back({dtype, array != nullptr});
    if (array)
      arguments.emplace_back(
          flatten(isFlat(*array) ? *array : array->copy(queue)));
    else
      arguments.emplace_back(
          Scalar::fromBits(dtype, std::get<Scalar>(parameter).bits()));
  }
  if (signature.takesEndpoint())
    arguments.emplace_back(Scalar::fromBits(signature.dtype, options.endpoint));
  Array target =
      isFlat(out) ? out : Array::empty(out.shape(), out.dtype(), queue);
  arguments.emplace_back(flatten(target));

  uint64_t size = out.size(), perItem = signature.samplesPerItem();
  auto itemsFrom = [&](uint64_t position) {
    uint64_t skipped = size ? position % perItem : 0;
    return static_cast<int64_t>((skipped + size + perItem - 1) / perItem);
  };
  Event done = launchAfterChecks(
      programs(signature).kernel(signature.kernelName()), itemsFrom(0),
      std::move(arguments), queue, [&](LaunchRequest &request) {
        GeneratorState state = generator.reserve(size);
        request.items = itemsFrom(state.position);
        request.arguments[0] = static_cast<int64_t>(state.seed);
        request.arguments[1] = static_cast<int64_t>(state.stream);
        request.arguments[2] = static_cast<int64_t>(state.position);
      });
  return isFlat(out) ? done : out.copyFrom(target, queue);
}

Event kybos::fill(const Program &program, Generator &generator,
                  std::string_view distribution, Arguments parameters,
                  const Array &out, const FillOptions &options) {
  return fill([&](const FillSignature &) { return program; }, generator,
              distribution, std::move(parameters), out, options);
}
