#include "Random/DirectFill.h"

#include "Launches/Request.h"
#include "Random/FillParameters.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::detail;

DirectFill::DirectFill(const SmallFill &fill, const GeneratorState &state,
                       const Queue &queue, void *scratch)
    : distribution(fill.distribution), endpoint(fill.endpoint),
      engine(state.engine), out(Array::wrap(scratch, {capacity}, fill.dtype)),
      call(describe(fill.parameters, state, queue)),
      launch{makeRequest(call.kernelFrom(*fill.programs), LaunchMode::Launch, 1,
                         call.takeArguments(), queue)},
      room(std::get<Array>(launch.arguments.back())),
      executable(findLastingExecutable(launch)) {
  for (const Argument &parameter : fill.parameters)
    parameterTypes.push_back(typeOf(parameter));
}

FillCall DirectFill::describe(Arguments parameters, const GeneratorState &state,
                              const Queue &queue) const {
  check(parameters);
  return {distribution, parameters, out, endpoint, queue, state};
}

bool DirectFill::serves(const SmallFill &fill, Engine wanted) const {
  return &fill.distribution == &distribution && fill.dtype == out.dtype() &&
         fill.endpoint == endpoint && wanted == engine &&
         std::ranges::equal(fill.parameters, parameterTypes, {}, typeOf);
}

void DirectFill::check(Arguments &parameters) const {
  checkFill(distribution, parameters, out, endpoint);
}

void DirectFill::run(const Arguments &checked, const GeneratorState &state,
                     uint64_t count) {
  call.aim(launch, state, count);
  auto argument = launch.arguments.begin() + FillCall::firstParameter;
  for (const Argument &parameter : checked) {
    auto &scalar = std::get<Scalar>(*argument++);
    scalar =
        Scalar::fromBits(scalar.dtype(), std::get<Scalar>(parameter).bits());
  }
  if (auto &front = std::get<Array>(launch.arguments.back());
      static_cast<uint64_t>(front.size()) != count)
    front = room.slice(0, 0, static_cast<int64_t>(count));
  LaunchControl control;
  launch.control = &control;
  executable->run(launch);
}
