// A fill as a launch of its kernel.

#ifndef KYBOS_LIB_RUNTIME_RANDOM_FILLCALL_H
#define KYBOS_LIB_RUNTIME_RANDOM_FILLCALL_H

#include "kybos/Runtime/Fill.h"
#include "kybos/Runtime/Offloader.h"

namespace kybos::detail {

/// A kernel's arrays have one axis, which may have any stride.
inline bool isFlat(const Array &array) {
  return array.rank() == 1 || array.isContiguous();
}

/// A fill's kernel and its arguments, but for the generator's state.
class FillCall {
public:
  /// The seed, the stream and the position come first, and are known last.
  static constexpr size_t firstParameter = 3;

  /// The parameters have passed `checkFill`, and `out` is flat.
  FillCall(const Distribution &distribution, const Arguments &parameters,
           const Array &out, bool endpoint, const Queue &queue,
           const GeneratorState &state);

  Kernel kernelFrom(const FillPrograms &programs) const;
  Arguments takeArguments() { return std::move(arguments); }
  Items itemsFrom(uint64_t position) const { return itemsFor(position, size); }

  /// Points a request at so many samples from this state on.
  void aim(LaunchRequest &request, const GeneratorState &state,
           uint64_t count) const;
  /// Does so with the generator's next ones, and advances it.
  void commit(Generator &generator, LaunchRequest &request) const {
    aim(request, generator.reserve(size, engine), size);
  }

private:
  Items itemsFor(uint64_t position, uint64_t count) const;

  FillSignature signature;
  uint64_t size;
  Engine engine;
  Arguments arguments;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_RANDOM_FILLCALL_H
