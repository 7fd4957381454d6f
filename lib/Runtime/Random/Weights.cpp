#include "kybos/Runtime/Weights.h"

#include "Arrays/ArrayMemory.h"
#include "Contract/Dispatch.h"
#include "Support/Text.h"
#include "kybos/Process/FloatModes.h"
#include "kybos/Runtime/Error.h"
#include "kybos/Runtime/ExactSum.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

using namespace kybos;
using namespace kybos::detail;

static std::vector<double> readChances(const Array &p) {
  return dispatch(p.dtype(), [&]<typename T>(T) {
    auto values =
        p.toVector<std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>>();
    return std::vector<double>(values.begin(), values.end());
  });
}

Weights::Weights(const Array &p, int64_t population) {
  if (p.shape() != Shape{population})
    throw ValueError(concat("choice: `p` must have the shape ",
                            describe(Shape{population}), ", not ",
                            describe(p.shape())));
  DefaultFloatModes modes;
  chances = readChances(p);
  for (size_t i = 0; i < chances.size(); ++i)
    if (!(chances[i] >= 0))
      throw ValueError(concat("choice: `p` must be from 0 to 1, but it is ",
                              Scalar(chances[i]).str(), ", in element ", i));
  ExactSum sum;
  sum.add(chances.data(), chances.size());
  double epsilon = p.dtype() == DType::F32 ? FLT_EPSILON : DBL_EPSILON;
  if (std::abs(sum.toDouble() - 1) > std::sqrt(epsilon))
    throw ValueError(concat("choice: `p` must sum to 1, not ", sum.str()));
}

int64_t Weights::possibleCount() const {
  DefaultFloatModes modes;
  return std::ssize(chances) - std::ranges::count(chances, 0.0);
}

std::vector<int64_t> Weights::ticketEnds() const {
  std::vector<int64_t> ends;
  ends.reserve(chances.size());
  int64_t end = 0;
  for (double chance : chances)
    ends.push_back(end += static_cast<int64_t>(chance * 0x1p56));
  return ends;
}

std::vector<int64_t> Weights::race(std::span<const double> exponentials,
                                   int64_t count) const {
  DefaultFloatModes modes;
  // No two are equal, so every sort gives the same order.
  std::vector<std::pair<double, int64_t>> arrivals;
  for (size_t i = 0; i < chances.size(); ++i)
    // The factor changes no order, and keeps the least chance's time finite.
    if (chances[i] > 0)
      arrivals.emplace_back(exponentials[i] / (chances[i] * 0x1p128), i);
  auto last = arrivals.begin() + std::min(count, std::ssize(arrivals));
  std::nth_element(arrivals.begin(), last, arrivals.end());
  std::sort(arrivals.begin(), last);
  std::vector<int64_t> first;
  for (auto [time, element] : std::span(arrivals.begin(), last))
    first.push_back(element);
  return first;
}
