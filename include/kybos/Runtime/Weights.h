// The host's part in choosing with unequal chances (docs/random.md). It uses
// only the arithmetic that IEEE 754 fixes, and in a fixed order.

#ifndef KYBOS_RUNTIME_WEIGHTS_H
#define KYBOS_RUNTIME_WEIGHTS_H

#include "kybos/Runtime/Array.h"

namespace kybos {

class Weights {
public:
  /// Reads `p`. ValueError unless it holds `population` chances that sum to 1,
  /// within the square root of its type's epsilon.
  Weights(const Array &p, int64_t population);

  /// How many elements can be chosen at all.
  int64_t possibleCount() const;

  /// Element i holds floor(p[i] * 2^56) consecutive tickets, which end here.
  std::vector<int64_t> ticketEnds() const;

  /// The first `count` elements to arrive, if element i takes the time
  /// `exponentials[i] / p[i]`. That is the order of drawing one after another
  /// without replacement.
  std::vector<int64_t> race(std::span<const double> exponentials,
                            int64_t count) const;

private:
  std::vector<double> chances;
};

} // namespace kybos

#endif // KYBOS_RUNTIME_WEIGHTS_H
