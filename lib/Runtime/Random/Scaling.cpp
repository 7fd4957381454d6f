#include "Random/Scaling.h"

#include "kybos/Process/FloatModes.h"

#include <cmath>
#include <limits>

using namespace kybos;
using namespace kybos::detail;

template <typename T>
static T flush(T value) {
  return std::abs(value) > std::numeric_limits<T>::min() ? value : 0;
}

template <typename T>
[[gnu::noinline]] bool Scaling::read(const Arguments &parameters) {
  // Nothing overflows below this, even in f32.
  constexpr double largest = 0x1p100;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const auto *scalar = std::get_if<Scalar>(&parameters[i]);
    if (!scalar || scalar->dtype() == DType::Bool ||
        !(std::abs(scalar->as<double>()) < largest))
      return false;
    values.at(i) = flush(scalar->as<T>());
  }
  return form == Form::Uniform ? values[0] < values[1]
                               : values[parameters.size() - 1] > 0;
}

std::optional<Scaling> Scaling::of(const SmallFill &fill) {
  const Distribution &distribution = fill.distribution;
  if (fill.parameters.size() != distribution.parameters.size() ||
      !isFloat(fill.dtype))
    return std::nullopt;
  Scaling scaling;
  scaling.dtype = fill.dtype;
  if (distribution.name == "uniform")
    scaling.form = Form::Uniform;
  else if (distribution.name == "normal")
    scaling.form = Form::Normal;
  else if (distribution.name == "exponential")
    scaling.form = Form::Exponential;
  else
    return std::nullopt;
  DefaultFloatModes modes;
  bool isValid = fill.dtype == DType::F32
                     ? scaling.read<float>(fill.parameters)
                     : scaling.read<double>(fill.parameters);
  return isValid ? std::optional(scaling) : std::nullopt;
}

template <typename T>
[[gnu::noinline]] void Scaling::applyTo(std::span<T> samples) const {
  auto first = static_cast<T>(values[0]), second = static_cast<T>(values[1]);
  switch (form) {
  case Form::Uniform:
    for (T &sample : samples) {
      T scaled = flush(first + flush(flush(second - first) * sample));
      sample = scaled < second ? scaled : first;
    }
    return;
  case Form::Normal:
    for (T &sample : samples)
      sample = flush(first + flush(second * sample));
    return;
  case Form::Exponential:
    for (T &sample : samples)
      sample = flush(first * sample);
    return;
  }
}

void Scaling::apply(void *standard, uint64_t count) const {
  DefaultFloatModes modes;
  if (dtype == DType::F32)
    applyTo(std::span(static_cast<float *>(standard), count));
  else
    applyTo(std::span(static_cast<double *>(standard), count));
}
