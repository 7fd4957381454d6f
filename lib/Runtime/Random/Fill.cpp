#include "kybos/Runtime/Fill.h"

#include "Devices/DeviceState.h"
#include "Drivers/Native/NativeDriver.h"
#include "Launches/Request.h"
#include "Queues/ScopeStack.h"
#include "Random/FillCall.h"
#include "Random/FillParameters.h"
#include "Support/Text.h"
#include "kybos/Runtime/Error.h"

using namespace kybos;
using namespace kybos::detail;

namespace {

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
      throw TypeError(concat(name, ": one value takes no arrays"));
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
