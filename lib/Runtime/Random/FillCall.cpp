#include "Random/FillCall.h"

#include "Arrays/ArrayMemory.h"
#include "Random/FillParameters.h"
#include "kybos/Runtime/Engines.h"
#include "kybos/Runtime/Sfc64.h"

using namespace kybos;
using namespace kybos::detail;

static Array flatten(const Array &array) {
  Array signless = array.reinterpret(toSigned(array.dtype()));
  return array.rank() == 1 ? signless : signless.reshape({array.size()});
}

/// An item may overwrite the parameter that it has read itself, but no other.
static bool isOverwritten(const Array &parameter, const Array &out) {
  bool isInPlace = &parameter.memory() == &out.memory() &&
                   parameter.offset() == out.offset() &&
                   parameter.strides() == out.strides();
  return out.size() != 0 && !isInPlace && overlap(parameter, out);
}

/// Under sfc64 an item is a run, counted from the first of the position's tile.
static Items runsFor(uint64_t position, uint64_t count) {
  auto lane = static_cast<int64_t>(position % sfc64::runsPerTile);
  if (lane + count <= sfc64::runsPerTile)
    return Items::range(lane, lane + static_cast<int64_t>(count));
  uint64_t last = position % sfc64::samplesPerTile + count - 1;
  return static_cast<int64_t>((last / sfc64::samplesPerTile + 1) *
                              sfc64::runsPerTile);
}

FillCall::FillCall(const Distribution &distribution,
                   const Arguments &parameters, const Array &out, bool endpoint,
                   const Queue &queue, const GeneratorState &state)
    : signature{&distribution, toSigned(out.dtype())}, size(out.size()),
      engine(state.engine) {
  state.checkHostDraws();
  arguments.reserve(firstParameter + parameters.size() + 2);
  arguments.assign(firstParameter, Scalar(int64_t{0}));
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

Kernel FillCall::kernelFrom(const FillPrograms &programs) const {
  return forEngine(programs(signature).kernel(signature.kernelName()), engine);
}

Items FillCall::itemsFor(uint64_t position, uint64_t count) const {
  if (engine == Engine::Sfc64)
    return runsFor(position, count);
  uint64_t perItem = signature.samplesPerItem();
  uint64_t skipped = count ? position % perItem : 0;
  return static_cast<int64_t>((skipped + count + perItem - 1) / perItem);
}

void FillCall::aim(LaunchRequest &request, const GeneratorState &state,
                   uint64_t count) const {
  request.items = itemsFor(state.position, count);
  request.arguments[0] = static_cast<int64_t>(state.seed);
  request.arguments[1] = static_cast<int64_t>(state.stream);
  request.arguments[2] = static_cast<int64_t>(state.position);
}
