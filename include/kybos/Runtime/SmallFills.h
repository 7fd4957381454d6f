// A short cut for draws that cost less than a launch. A sample depends only on
// its position, so each thread computes some ahead, and no generator can tell.

#ifndef KYBOS_RUNTIME_SMALLFILLS_H
#define KYBOS_RUNTIME_SMALLFILLS_H

#include "kybos/Runtime/Fill.h"

namespace kybos::detail {

struct SmallFill {
  const Distribution &distribution;
  const Arguments &parameters;
  DType dtype;
  bool endpoint = false;
  /// Without these a call neither compiles, waits nor runs a user's code.
  const FillPrograms *programs = nullptr;
};

/// As `sampleOne`, errors included. Nothing, with the generator unchanged, if
/// the draw must go the usual way.
std::optional<Scalar> trySampleOne(Generator &generator, const SmallFill &fill);

/// The same for a new array.
std::optional<Array> trySample(Generator &generator, const SmallFill &fill,
                               const Shape &shape, const Placement &on);

} // namespace kybos::detail

#endif // KYBOS_RUNTIME_SMALLFILLS_H
