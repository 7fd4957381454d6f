#include "Random/FillParameters.h"

#include "Arrays/ArrayMemory.h"
#include "Contract/Dispatch.h"
#include "Support/FloatModes.h"
#include "Support/Text.h"
#include "kybos/Runtime/Error.h"

#include <cmath>
#include <limits>

using namespace kybos;
using namespace kybos::detail;

namespace {

template <typename T>
T flushed(T value) {
  if constexpr (std::is_floating_point_v<T>)
    return std::abs(value) <= std::numeric_limits<T>::min() ? 0 : value;
  return value;
}

/// A scalar's one value, or an array's in row-major order.
template <typename T>
std::vector<T> valuesOf(const Argument &argument) {
  if (const auto *scalar = std::get_if<Scalar>(&argument))
    return {scalar->as<T>()};
  return std::get<Array>(argument).toVector<T>();
}

/// As `valuesOf`, for a bound that may lie just outside the samples' type.
std::vector<Int128> boundsOf(const Argument &argument) {
  return dispatch(typeOf(argument), [&]<typename T>(T) {
    std::vector<Int128> bounds;
    if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>)
      for (T value : valuesOf<T>(argument))
        bounds.push_back(value);
    return bounds;
  });
}

/// Other values in the same form: a scalar, or a host operand of that shape.
template <typename T>
Argument withValues(const Argument &form, std::vector<T> values) {
  const auto *array = std::get_if<Array>(&form);
  if (!array)
    return Scalar(values.front());
  auto owner = std::make_shared<std::vector<T>>(std::move(values));
  return Array::wrap(owner->data(), array->shape(), dtypeOf<T>, {}, owner);
}

template <typename To>
Argument convertTo(const Argument &argument) {
  std::vector<To> converted;
  dispatch(typeOf(argument), [&]<typename From>(From) {
    if constexpr (!std::is_same_v<From, bool>)
      for (From value : valuesOf<From>(argument))
        converted.push_back(Scalar(value).as<To>());
  });
  return withValues(argument, std::move(converted));
}

std::string show(Int128 bound) {
  return bound < 0 ? std::to_string(static_cast<int64_t>(bound))
                   : std::to_string(static_cast<uint64_t>(bound));
}

class Checker {
public:
  Checker(const Distribution &distribution, Arguments &parameters,
          const Array &out)
      : distribution(distribution), parameters(parameters), out(out) {}

  void run(bool endpoint) {
    checkForm(endpoint);
    for (size_t i = 0; i < parameters.size(); ++i) {
      DType dtype = convert(i);
      if (dtype == DType::F32)
        checkDomain<float>(i);
      else if (dtype == DType::F64)
        checkDomain<double>(i);
      else if (distribution.kind == SampleKind::Count)
        checkDomain<int64_t>(i);
      broadcast(i);
    }
    if (!distribution.isInterval || parameters.empty())
      return;
    switch (out.dtype()) {
    case DType::F32:
      return checkFloatInterval<float>();
    case DType::F64:
      return checkFloatInterval<double>();
    case DType::I32:
      return checkIntegerInterval<int32_t>(endpoint);
    case DType::U32:
      return checkIntegerInterval<uint32_t>(endpoint);
    case DType::I64:
      return checkIntegerInterval<int64_t>(endpoint);
    default:
      return checkIntegerInterval<uint64_t>(endpoint);
    }
  }

private:
  template <typename Kind, typename... Parts>
  [[noreturn]] void refuse(const Parts &...parts) const {
    throw Kind(concat(distribution.name, ": ", parts...));
  }

  std::string nameOf(size_t i) const {
    return concat("`", distribution.parameters[i].name, "`");
  }

  static std::string where(size_t element, size_t count) {
    return count > 1 ? concat(", in element ", element) : "";
  }

  void checkForm(bool endpoint) const {
    DType dtype = out.dtype();
    auto need = [&](bool fits, std::string_view types) {
      if (!fits)
        refuse<TypeError>("samples are ", types, ", not ", toString(dtype));
    };
    if (distribution.kind == SampleKind::Float)
      need(isFloat(dtype), "f32 or f64");
    if (distribution.kind == SampleKind::Word)
      need(!isFloat(dtype) && sizeOf(dtype) >= 4, "i32, u32, i64 or u64");
    if (distribution.kind == SampleKind::Count)
      need(dtype == DType::I64, "i64");
    if (parameters.size() != distribution.parameters.size() &&
        !(parameters.empty() && distribution.hasStandardForm))
      refuse<TypeError>("expected ", distribution.parameters.size(),
                        " parameters, got ", parameters.size());
    if (endpoint && !FillSignature{&distribution}.takesEndpoint())
      refuse<TypeError>("only integers take `endpoint`");
    if (out.isReadOnly())
      refuse<ValueError>("`out` is read-only");
  }

  DType convert(size_t i) {
    DType given = typeOf(parameters[i]);
    DType needed = distribution.parameters[i].dtype.value_or(out.dtype());
    if (distribution.kind == SampleKind::Truth)
      needed = isFloat(given) ? given : DType::F64;
    if (given == DType::Bool || (isFloat(given) && !isFloat(needed)))
      refuse<TypeError>(nameOf(i), " must be ",
                        isFloat(needed) ? "a number" : "an integer", ", not ",
                        toString(given));
    // The bounds of integers are converted once they are known to be right.
    if (given == needed || distribution.kind == SampleKind::Word)
      return needed;
    try {
      parameters[i] = needed == DType::F32 ? convertTo<float>(parameters[i])
                      : needed == DType::F64
                          ? convertTo<double>(parameters[i])
                          : convertTo<int64_t>(parameters[i]);
    } catch (const OverflowError &error) {
      refuse<ValueError>(nameOf(i), ": ", error.what());
    }
    return needed;
  }

  void broadcast(size_t i) {
    auto *array = std::get_if<Array>(&parameters[i]);
    try {
      if (array && array->shape() != out.shape())
        *array = array->broadcastTo(out.shape());
    } catch (const ValueError &error) {
      refuse<ValueError>(nameOf(i), ": ", error.what());
    }
  }

  template <typename T>
  void checkDomain(size_t i) const {
    Domain domain = distribution.parameters[i].domain;
    std::vector<T> values = valuesOf<T>(parameters[i]);
    for (size_t at = 0; at < values.size(); ++at)
      if (auto value = static_cast<double>(flushed(values[at]));
          !(value >= domain.lowest && value <= domain.highest))
        refuse<ValueError>(nameOf(i), " must be ", domain.description,
                           ", but it is ", Scalar(values[at]).str(),
                           where(at, values.size()));
  }

  /// A list of one value stands for a scalar.
  template <typename T, typename Check>
  static void forEachPair(const std::vector<T> &lows,
                          const std::vector<T> &highs, Check check) {
    size_t count = lows.size() == 1 ? highs.size() : lows.size();
    for (size_t at = 0; at < count; ++at)
      check(lows[lows.size() > 1 ? at : 0], highs[highs.size() > 1 ? at : 0],
            [&] { return where(at, count); });
  }

  template <typename T>
  void checkFloatInterval() const {
    forEachPair(valuesOf<T>(parameters[0]), valuesOf<T>(parameters[1]),
                [&](T low, T high, auto place) {
                  T span = flushed(high) - flushed(low);
                  if (flushed(low) > flushed(high) || std::isinf(span))
                    refuse<ValueError>(
                        "`low` (", Scalar(low).str(), ") must not be ",
                        span > 0 ? "infinitely far below" : "above",
                        " `high` (", Scalar(high).str(), ")", place());
                });
  }

  template <typename T>
  void checkIntegerInterval(bool endpoint) {
    using Limits = std::numeric_limits<T>;
    forEachPair(
        boundsOf(parameters[0]), boundsOf(parameters[1]),
        [&](Int128 low, Int128 high, auto place) {
          Int128 last = high - !endpoint;
          if (low > last)
            refuse<ValueError>("`low` (", show(low), ") must ",
                               endpoint ? "not be above" : "be below",
                               " `high` (", show(high), ")", place());
          if (bool isLow = low < Limits::min(); isLow || last > Limits::max())
            refuse<ValueError>(nameOf(!isLow), " (", show(isLow ? low : high),
                               ") is out of range for ", toString(dtypeOf<T>),
                               place());
        });
    for (Argument &bound : parameters)
      if (typeOf(bound) != dtypeOf<T>) {
        std::vector<Int128> wide = boundsOf(bound);
        bound = withValues(bound, std::vector<T>(wide.begin(), wide.end()));
      }
  }

  const Distribution &distribution;
  Arguments &parameters;
  const Array &out;
};

} // namespace

void detail::checkFill(const Distribution &distribution, Arguments &parameters,
                       const Array &out, bool endpoint) {
  DefaultFloatModes modes;
  Checker(distribution, parameters, out).run(endpoint);
}

Shape kybos::broadcastShape(std::string_view distribution,
                            const Arguments &parameters) {
  Shape shape;
  for (const Argument &parameter : parameters) {
    const auto *array = std::get_if<Array>(&parameter);
    if (!array)
      continue;
    Shape wider = shape;
    if (array->rank() > wider.size())
      wider.insert(wider.begin(), array->rank() - wider.size(), 1);
    auto extent = wider.end() - array->rank();
    for (int64_t own : array->shape()) {
      if (own != 1 && *extent != 1 && own != *extent)
        throw ValueError(concat(distribution, ": parameters of the shapes ",
                                describe(shape), " and ",
                                describe(array->shape()), " do not broadcast"));
      if (own != 1)
        *extent = own;
      ++extent;
    }
    shape = std::move(wider);
  }
  return shape;
}
