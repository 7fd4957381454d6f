#include "kybos/Runtime/DistributionRules.h"

#include "Support/Text.h"
#include "kybos/Runtime/Scalar.h"

#include <algorithm>
#include <cmath>
#include <limits>

using namespace kybos;
using namespace kybos::detail;

DType detail::typeOfParameter(const Distribution &distribution, size_t position,
                              DType sample, DType given) {
  DType ofEitherFloat = isFloat(given) ? given : DType::F64;
  return distribution.parameters[position].dtype.value_or(
      distribution.kind == SampleKind::Truth ? ofEitherFloat : sample);
}

/// The nearest T to `bound` on its upper side, or else on its lower side.
template <typename T>
static T roundBound(double bound, bool isUpwards) {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_integral_v<T>) {
    if (std::abs(bound) >= 0x1p63)
      return bound < 0 ? Limits::min() : Limits::max();
    return static_cast<T>(isUpwards ? std::ceil(bound) : std::floor(bound));
  } else {
    if (bound == 0 || std::isinf(bound))
      return static_cast<T>(bound);
    double size =
        std::clamp<double>(std::abs(bound), Limits::min(), Limits::max());
    bound = std::copysign(size, bound);
    T near = static_cast<T>(bound);
    if (isUpwards ? near >= bound : near <= bound)
      return near;
    return std::nextafter(near, isUpwards ? Limits::max() : Limits::lowest());
  }
}

template <typename T>
Bounds<T> detail::boundsIn(const Domain &domain) {
  return {roundBound<T>(domain.lowest, true),
          roundBound<T>(domain.highest, false)};
}

template Bounds<float> detail::boundsIn(const Domain &);
template Bounds<double> detail::boundsIn(const Domain &);
template Bounds<int64_t> detail::boundsIn(const Domain &);

std::string detail::describeBreach(const Distribution &distribution,
                                   const ParameterRule &rule, Breach breach,
                                   std::string_view lesserValue,
                                   std::string_view greaterValue) {
  auto side = [&](std::span<const uint8_t> terms, std::string_view value) {
    std::vector<std::string> names;
    for (uint8_t position : terms)
      names.push_back(concat("`", distribution.parameters[position].name, "`"));
    return join(names, " + ") + (value.empty() ? "" : concat(" (", value, ")"));
  };
  std::string_view order = rule.isStrict ? "be below" : "not be above";
  return concat(side(rule.lesser, lesserValue), " must ",
                breach == Breach::Gap ? "not be infinitely far below" : order,
                " ", side(rule.greater, greaterValue));
}
