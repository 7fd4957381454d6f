// Makes a uniform, a normal or an exponential from its standard form, with the
// operations of lib/Library/Samplers. Samples can then be drawn ahead although
// the parameters change at each draw, as they do in a Markov chain.

#ifndef KYBOS_LIB_RUNTIME_RANDOM_SCALING_H
#define KYBOS_LIB_RUNTIME_RANDOM_SCALING_H

#include "kybos/Runtime/SmallFills.h"

namespace kybos::detail {

class Scaling {
public:
  /// Nothing for another distribution, or unless the parameters are plainly
  /// valid.
  static std::optional<Scaling> of(const SmallFill &fill);

  void apply(void *standard, uint64_t count) const;

private:
  enum class Form : uint8_t { Uniform, Normal, Exponential };

  template <typename T>
  bool read(const Arguments &parameters);
  template <typename T>
  void applyTo(std::span<T> samples) const;

  Form form{};
  DType dtype{};
  /// Rounded to the samples' type, and flushed.
  std::array<double, 2> values{};
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_RANDOM_SCALING_H
