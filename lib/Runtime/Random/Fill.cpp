#include "kybos/Runtime/Fill.h"

#include "Arrays/ArrayMemory.h"
#include "Devices/DeviceState.h"
#include "Drivers/Native/NativeDriver.h"
#include "Launches/Request.h"
#include "Queues/ScopeStack.h"
#include "Random/FillParameters.h"
#include "Support/Text.h"
#include "kybos/Runtime/Engines.h"
#include "kybos/Runtime/Error.h"
#include "kybos/Runtime/Sfc64.h"

using namespace kybos;
using namespace kybos::detail;

namespace {

/// A kernel's arrays have one axis, which may have any stride.
bool isFlat(const Array &array) {
  return array.rank() == 1 || array.isContiguous();
}

Array flatten(const Array &array) {
  Array signless = array.reinterpret(toSigned(array.dtype()));
  return array.rank() == 1 ? signless : signless.reshape({array.size()});
}

/// An item may overwrite the parameter that it has read itself, but no other.
bool isOverwritten(const Array &parameter, const Array &out) {
  bool isInPlace = &parameter.memory() == &out.memory() &&
                   parameter.offset() == out.offset() &&
                   parameter.strides() == out.strides();
  return out.size() != 0 && !isInPlace && overlap(parameter, out);
}

/// A fill's kernel and its arguments, but for the generator's state.
class FillCall {
public:
  /// The parameters have passed `checkFill`, and `out` is flat.
  FillCall(const Distribution &distribution, const Arguments &parameters,
           const Array &out, bool endpoint, const Queue &queue,
           const GeneratorState &state)
      : signature{&distribution, toSigned(out.dtype())}, size(out.size()),
        engine(state.engine) {
    state.checkHostDraws();
    arguments.reserve(parameters.size() + 5);
    // The seed, the stream and the position come first, and are known last.
    arguments.assign(3, Scalar(int64_t{0}));
    for (const Argument &parameter : parameters) {
      const auto *array = std::get_if<Array>(&parameter);
      DType dtype = toSigned(typeOf(parameter));
      signature.operands.push_back({dtype, array != nullptr});
      if (!array)
        arguments.emplace_back(
            Scalar::fromBits(dtype, std::get<Scalar>(parameter).bits()));
      else if (isFlat(*array) && !isOverwritten(*array, out))
        arguments.emplace_back(flatten(*array));
      else
        arguments.emplace_back(flatten(array->copy(queue)));
    }
    if (signature.takesEndpoint())
      arguments.emplace_back(Scalar::fromBits(signature.dtype, endpoint));
    arguments.emplace_back(flatten(out));
  }

  Kernel kernelFrom(const FillPrograms &programs) const {
    return forEngine(programs(signature).kernel(signature.kernelName()),
                     engine);
  }

  Arguments takeArguments() { return std::move(arguments); }

  Items itemsFrom(uint64_t position) const {
    if (engine == Engine::Sfc64)
      return runsFrom(position);
    uint64_t perItem = signature.samplesPerItem();
    uint64_t skipped = size ? position % perItem : 0;
    return static_cast<int64_t>((skipped + size + perItem - 1) / perItem);
  }

  void commit(Generator &generator, LaunchRequest &request) const {
    GeneratorState state = generator.reserve(size, engine);
    request.items = itemsFrom(state.position);
    request.arguments[0] = static_cast<int64_t>(state.seed);
    request.arguments[1] = static_cast<int64_t>(state.stream);
    request.arguments[2] = static_cast<int64_t>(state.position);
  }

private:
  /// An item is a run, counted from the first of the position's tile.
  Items runsFrom(uint64_t position) const {
    auto lane = static_cast<int64_t>(position % sfc64::runsPerTile);
    if (lane + size <= sfc64::runsPerTile)
      return Items::range(lane, lane + static_cast<int64_t>(size));
    uint64_t last = position % sfc64::samplesPerTile + size - 1;
    return static_cast<int64_t>((last / sfc64::samplesPerTile + 1) *
                                sfc64::runsPerTile);
  }

  FillSignature signature;
  uint64_t size;
  Engine engine;
  Arguments arguments;
};

Queue chooseQueue(const Distribution &distribution, const Arguments &parameters,
                  const Array &out, const Placement &on) {
  QueueChoice choice(on, "the fill");
  choice.add("out", out);
  // `checkFill` refuses any parameters that have no name.
  for (size_t i = 0;
       i < std::min(parameters.size(), distribution.parameters.size()); ++i)
    if (const auto *array = std::get_if<Array>(&parameters[i]))
      choice.add(distribution.parameters[i].name, *array);
  return choice.result();
}

Device findHostDevice() {
  if (std::vector<Device> visible = devices("native"); !visible.empty())
    return visible.front();
  // Like every device, it lives as long as the process.
  return Device(*new DeviceState{
      Backend::Native, std::move(discoverNativeDevices().devices.front()),
      "native:cpu:0"});
}

} // namespace

Queue kybos::findQueue(const Arguments &operands, const Placement &on) {
  for (const Argument &operand : operands)
    if (const auto *array = std::get_if<Array>(&operand);
        array && !array->isHostOperand() && !on.queue())
      return preferredQueue(array->device());
  return on.queueOrCurrent();
}

Queue kybos::hostQueue() {
  static constinit Immortal<Published<Queue>> queue;
  return *queue->getOrMake([] { return Queue(findHostDevice()); });
}

Event kybos::fill(const FillPrograms &programs, Generator &generator,
                  std::string_view name, Arguments parameters, const Array &out,
                  const FillOptions &options) {
  const Distribution &distribution = getDistribution(name);
  // Before the checks, which may replace a parameter by a copy on the host.
  Queue queue = chooseQueue(distribution, parameters, out, options.on);
  checkFill(distribution, parameters, out, options.endpoint);

  Array target =
      isFlat(out) ? out : Array::empty(out.shape(), out.dtype(), queue);
  FillCall call(distribution, parameters, target, options.endpoint, queue,
                generator.getState());
  Event done = launchAfterChecks(
      call.kernelFrom(programs), call.itemsFrom(0), call.takeArguments(), queue,
      [&](LaunchRequest &request) { call.commit(generator, request); });
  return isFlat(out) ? done : out.copyFrom(target, queue);
}

Event kybos::fill(const Program &program, Generator &generator,
                  std::string_view distribution, Arguments parameters,
                  const Array &out, const FillOptions &options) {
  return fill([&](const FillSignature &) { return program; }, generator,
              distribution, std::move(parameters), out, options);
}

Scalar kybos::sampleOne(const FillPrograms &programs, Generator &generator,
                        std::string_view name, Arguments parameters,
                        DType dtype, bool endpoint) {
  const Distribution &distribution = getDistribution(name);
  for (const Argument &parameter : parameters)
    if (std::holds_alternative<Array>(parameter))
      throw TypeError(concat(name, ": one sample takes no arrays"));
  uint64_t bits = 0;
  Array out = Array::wrap(&bits, {1}, dtype);
  checkFill(distribution, parameters, out, endpoint);

  Queue queue = hostQueue();
  FillCall call(distribution, parameters, out, endpoint, queue,
                generator.getState());
  Launch launch{makeRequest(call.kernelFrom(programs), LaunchMode::Launch, 1,
                            call.takeArguments(), queue)};
  std::shared_ptr<Executable> executable = findExecutable(launch);
  executable->check(launch);
  call.commit(generator, launch);
  // No other work can see `out`, so there is nothing to schedule.
  LaunchControl control;
  launch.control = &control;
  executable->run(launch);
  return Scalar::fromBits(dtype, bits);
}
