// What a distribution asks of its parameters, in the form that the host's
// checks and a kernel's share. This is for Kybos itself, and may change.

#ifndef KYBOS_RUNTIME_DISTRIBUTIONRULES_H
#define KYBOS_RUNTIME_DISTRIBUTIONRULES_H

#include "kybos/Runtime/Distribution.h"

namespace kybos::detail {

/// The type that a parameter must have, for samples of the type `sample`. Where
/// several would do and `given` is one of them, it is that.
DType typeOfParameter(const Distribution &distribution, size_t position,
                      DType sample, DType given);

template <typename T>
struct Bounds {
  T lowest;
  T highest;
};

/// A domain's ends as a float, a double or an int64_t. They round inwards, and
/// neither is subnormal, so every device compares with them alike.
template <typename T>
Bounds<T> boundsIn(const Domain &domain);

/// An order between two sums of parameters, which all have one type. Each term
/// and each partial sum is flushed as a parameter is.
struct ParameterRule {
  /// The positions of each sum's terms.
  std::span<const uint8_t> lesser;
  std::span<const uint8_t> greater;
  /// Whether the sums may not be equal.
  bool isStrict;
  /// Whether `greater - lesser` must be finite.
  bool needsFiniteGap;
};

/// `distribution` is one of `distributions()`.
std::span<const ParameterRule> rulesOf(const Distribution &distribution);

enum class Breach : uint8_t { Order, Gap };

/// Such as "`low` (2) must not be above `high` (1)". An empty value is left
/// out.
std::string describeBreach(const Distribution &distribution,
                           const ParameterRule &rule, Breach breach,
                           std::string_view lesserValue = {},
                           std::string_view greaterValue = {});

} // namespace kybos::detail

#endif // KYBOS_RUNTIME_DISTRIBUTIONRULES_H
