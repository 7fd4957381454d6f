// A fill's kernel, kept ready to run on the calling thread.

#ifndef KYBOS_LIB_RUNTIME_RANDOM_DIRECTFILL_H
#define KYBOS_LIB_RUNTIME_RANDOM_DIRECTFILL_H

#include "Random/FillCall.h"
#include "kybos/Runtime/Sfc64.h"
#include "kybos/Runtime/SmallFills.h"

namespace kybos::detail {

/// It serves the fills that differ only in their scalars' values.
class DirectFill {
public:
  /// The most samples of one run.
  static constexpr uint64_t capacity = sfc64::samplesPerTile;

  /// Finds the code, which may compile it. `queue` has one thread, and
  /// `scratch` is room for `capacity` samples of any type.
  DirectFill(const SmallFill &fill, const GeneratorState &state,
             const Queue &queue, void *scratch);

  /// False if a provider must be asked for each launch.
  bool hasCode() const { return executable != nullptr; }
  bool serves(const SmallFill &fill, Engine engine) const;

  /// Converts the parameters as `checkFill` does, or throws.
  void check(Arguments &parameters) const;
  /// Leaves the samples from this state on in the scratch.
  void run(const Arguments &checked, const GeneratorState &state,
           uint64_t count);

private:
  FillCall describe(Arguments parameters, const GeneratorState &state,
                    const Queue &queue) const;

  const Distribution &distribution;
  bool endpoint;
  Engine engine;
  std::vector<DType> parameterTypes;
  Array out;
  FillCall call;
  Launch launch;
  /// All of the launch's last argument, of which a run takes the front.
  Array room;
  std::shared_ptr<Executable> executable;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_RANDOM_DIRECTFILL_H
