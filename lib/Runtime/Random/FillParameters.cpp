#include "Random/FillParameters.h"

#include "Arrays/ArrayMemory.h"
#include "Contract/Dispatch.h"
#include "Support/Text.h"
#include "kybos/Process/FloatModes.h"
#include "kybos/Runtime/DistributionRules.h"
#include "kybos/Runtime/Error.h"

#include <array>
#include <cmath>
#include <limits>
#include <utility>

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

/// Integers of any type, as the end of a range may lie outside the samples'.
template <>
std::vector<Int128> valuesOf(const Argument &argument) {
  return dispatch(typeOf(argument), [&]<typename T>(T) {
    std::vector<Int128> wide;
    if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>)
      for (T value : valuesOf<T>(argument))
        wide.push_back(value);
    return wide;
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

template <typename T>
std::string show(T value) {
  return Scalar(value).str();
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
    if (distribution.isInterval && out.dtype() == DType::F32 &&
        !parameters.empty())
      checkEndsStayApart();
    for (size_t i = 0; i < parameters.size(); ++i) {
      DType dtype = convert(i);
      if (dtype == DType::F32)
        checkDomain<float>(i);
      else if (dtype == DType::F64)
        checkDomain<double>(i);
      else if (distribution.kind != SampleKind::Word)
        checkDomain<int64_t>(i);
      broadcast(i);
    }
    if (parameters.empty())
      return;
    for (ParameterRule rule : rulesOf(distribution)) {
      // A range that includes its end may hold that alone.
      rule.isStrict &= !endpoint;
      DType dtype = typeOf(parameters[rule.lesser.front()]);
      if (dtype == DType::F32)
        checkRule<float>(rule);
      else if (dtype == DType::F64)
        checkRule<double>(rule);
      else
        checkRule<Int128>(rule);
    }
    if (distribution.kind == SampleKind::Word)
      dispatch(out.dtype(), [&]<typename T>(T) {
        if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>)
          convertRange<T>(endpoint);
      });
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
        refuse<TypeError>("values are ", types, ", not ", toString(dtype));
    };
    if (distribution.kind == SampleKind::Float)
      need(isFloat(dtype), "f32 or f64");
    if (distribution.kind == SampleKind::Word && distribution.isInterval)
      need(!isFloat(dtype) && !isHalf(dtype) && dtype != DType::Bool,
           "integers");
    else if (distribution.kind == SampleKind::Word)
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

  Argument toWholeNumbers(size_t i) const {
    std::vector<double> values =
        valuesOf<double>(convertTo<double>(parameters[i]));
    std::vector<int64_t> whole;
    for (double value : values) {
      if (value != std::trunc(value))
        refuse<TypeError>(nameOf(i), " must be an integer, not ", show(value),
                          where(whole.size(), values.size()));
      if (value < -0x1p63 || value >= 0x1p63)
        refuse<ValueError>(nameOf(i), " (", show(value),
                           ") is out of range for i64",
                           where(whole.size(), values.size()));
      whole.push_back(static_cast<int64_t>(value));
    }
    return withValues(parameters[i], std::move(whole));
  }

  DType convert(size_t i) {
    DType given = typeOf(parameters[i]);
    DType needed = typeOfParameter(distribution, i, out.dtype(), given);
    if (given == DType::Bool)
      refuse<TypeError>(nameOf(i), " must be ",
                        isFloat(needed) ? "a number" : "an integer", ", not ",
                        toString(given));
    if (isFloat(given) && !isFloat(needed)) {
      parameters[i] = toWholeNumbers(i);
      given = DType::I64;
    }
    // The ends of a range are converted once they are known to be right.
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
    const Domain &domain = distribution.parameters[i].domain;
    Bounds<T> bounds = boundsIn<T>(domain);
    auto check = [&](T value, size_t element, size_t count) {
      if (!(flushed(value) >= bounds.lowest &&
            flushed(value) <= bounds.highest))
        refuse<ValueError>(nameOf(i), " must be ", domain.description,
                           ", but it is ", show(value), where(element, count));
    };
    // A single draw is quick enough to notice a vector.
    if (const auto *scalar = std::get_if<Scalar>(&parameters[i]))
      return check(scalar->as<T>(), 0, 1);
    std::vector<T> values = valuesOf<T>(parameters[i]);
    for (size_t at = 0; at < values.size(); ++at)
      check(values[at], at, values.size());
  }

  /// A list of one value stands for a scalar.
  template <typename T, typename Visit>
  static void forEachPair(const std::vector<T> &lefts,
                          const std::vector<T> &rights, Visit visit) {
    size_t count = lefts.size() == 1 ? rights.size() : lefts.size();
    for (size_t at = 0; at < count; ++at)
      visit(lefts[lefts.size() > 1 ? at : 0],
            rights[rights.size() > 1 ? at : 0],
            [&] { return where(at, count); });
  }

  template <typename T>
  std::vector<T> sumOf(std::span<const uint8_t> terms) const {
    std::vector<T> sums = valuesOf<T>(parameters[terms.front()]);
    for (uint8_t position : terms.subspan(1))
      forEachPair(std::exchange(sums, {}), valuesOf<T>(parameters[position]),
                  [&](T sum, T term, auto) {
                    sums.push_back(flushed(sum) + flushed(term));
                  });
    return sums;
  }

  template <typename T>
  void checkRule(const ParameterRule &rule) const {
    auto check = [&](T lesser, T greater, auto place) {
      auto refuseFor = [&](Breach breach) {
        refuse<ValueError>(describeBreach(distribution, rule, breach,
                                          show(lesser), show(greater)),
                           place());
      };
      T low = flushed(lesser), high = flushed(greater);
      if (!(rule.isStrict ? low < high : low <= high))
        refuseFor(Breach::Order);
      if constexpr (std::is_floating_point_v<T>)
        if (rule.needsFiniteGap && !std::isfinite(high - low))
          refuseFor(Breach::Gap);
    };
    forEachPair(sumOf<T>(rule.lesser), sumOf<T>(rule.greater), check);
  }

  /// If they met, every sample would be one number, outside the interval.
  void checkEndsStayApart() const {
    auto check = [&](double low, double high, auto place) {
      auto lowest = static_cast<float>(low);
      if (low < high && std::isfinite(lowest) &&
          lowest == static_cast<float>(high))
        refuse<ValueError>("f32 cannot tell ", nameOf(0), " (", show(low),
                           ") from ", nameOf(1), " (", show(high), ")", place(),
                           "; pass `dtype=kb.f64`");
    };
    DType lowType = typeOf(parameters[0]), highType = typeOf(parameters[1]);
    if (lowType == DType::Bool || highType == DType::Bool ||
        (lowType == DType::F32 && highType == DType::F32))
      return;
    const auto *low = std::get_if<Scalar>(&parameters[0]);
    const auto *high = std::get_if<Scalar>(&parameters[1]);
    if (low && high)
      return check(low->as<double>(), high->as<double>(), [] { return ""; });
    Arguments ends{convertTo<double>(parameters[0]),
                   convertTo<double>(parameters[1])};
    Shape shape = broadcastShape(distribution.name, ends);
    for (Argument &end : ends)
      if (auto *array = std::get_if<Array>(&end))
        *array = array->broadcastTo(shape);
    forEachPair(valuesOf<double>(ends[0]), valuesOf<double>(ends[1]), check);
  }

  /// The ends are in order. The upper one wraps if it is just beyond the type.
  template <typename T>
  void convertRange(bool endpoint) {
    if (typeOf(parameters[0]) == dtypeOf<T> &&
        typeOf(parameters[1]) == dtypeOf<T>)
      return;
    using Limits = std::numeric_limits<T>;
    std::array ends{valuesOf<Int128>(parameters[0]),
                    valuesOf<Int128>(parameters[1])};
    forEachPair(ends[0], ends[1], [&](Int128 low, Int128 high, auto place) {
      if (bool isLow = low < Limits::min();
          isLow || high - !endpoint > Limits::max())
        refuse<ValueError>(nameOf(!isLow), " (", show(isLow ? low : high),
                           ") is out of range for ", toString(dtypeOf<T>),
                           place());
    });
    for (size_t i = 0; i < ends.size(); ++i)
      if (typeOf(parameters[i]) != dtypeOf<T>)
        parameters[i] = withValues(
            parameters[i], std::vector<T>(ends[i].begin(), ends[i].end()));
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
