#include "Check.h"

#include <cstring>

namespace kybos::conformance {

std::string replaceAll(std::string text, std::string_view from,
                       std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos;
       at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

std::string elementwiseKernel(const std::string &name, const std::string &type,
                              const std::vector<Output> &outputs) {
  std::string body, values, types;
  for (const Output &output : outputs) {
    body += "  %" + output.name + " = " + output.op + "\n";
    values += (values.empty() ? "%" : ", %") + output.name;
    types += (types.empty() ? "" : ", ") + output.type;
  }
  return replaceAll(
      "kybos.kernel @" + name +
          "(%item: i64, %a: memref<?x$T>, %b: memref<?x$T>) -> (" + types +
          R"() {
  %i = arith.index_cast %item : i64 to index
  %x = memref.load %a[%i] : memref<?x$T>
  %y = memref.load %b[%i] : memref<?x$T>
)" + body +
          "  kybos.return " + values + " : " + types + "\n}\n",
      "$T", type);
}

void expect(bool holds, const std::string &claim) {
  if (!holds)
    throw Error("expected that " + claim);
}

static bool isNan(Scalar value) {
  return isFloat(value.dtype()) && std::isnan(value.as<double>());
}

static bool areSame(Scalar first, Scalar second) {
  return first == second || (isNan(first) && isNan(second));
}

void expectSame(Scalar actual, Scalar expected, const std::string &what) {
  auto show = [](Scalar value) {
    return value.str() + " (" + std::string(toString(value.dtype())) + ")";
  };
  if (!areSame(actual, expected))
    throw Error(what + " is " + show(actual) + ", not " + show(expected));
}

std::vector<Scalar> elementsOf(const Array &array) {
  size_t width = sizeOf(array.dtype());
  std::vector<std::byte> bytes(array.size() * width);
  array.read(bytes);
  std::vector<Scalar> elements;
  for (size_t at = 0; at < bytes.size(); at += width) {
    uint64_t bits = 0;
    std::memcpy(&bits, &bytes[at], width);
    elements.push_back(Scalar::fromBits(array.dtype(), bits));
  }
  return elements;
}

void expectEach(const Array &actual, int64_t count, const std::string &what,
                const std::function<Scalar(int64_t)> &expected) {
  expectSame(actual.size(), count, "the size of " + what);
  std::vector<Scalar> elements = elementsOf(actual);
  for (int64_t i = 0; i < count; ++i)
    if (Scalar right = expected(i); !areSame(elements[i], right))
      expectSame(elements[i], right, what + "[" + std::to_string(i) + "]");
}

template <typename T>
static bool isNear(T actual, long double exact, double ulps) {
  using Limits = std::numeric_limits<T>;
  if (areSame(actual, static_cast<T>(exact)))
    return true;
  if (exact == 0 || !std::isfinite(exact))
    return false;
  int exponent = std::max(std::ilogb(exact) + 1, Limits::min_exponent);
  return std::abs(actual - exact) <=
         std::ldexp(static_cast<long double>(ulps), exponent - Limits::digits);
}

void expectNear(Scalar actual, long double exact, double ulps,
                const std::string &what) {
  if (actual.dtype() == DType::F32 ? !isNear(actual.as<float>(), exact, ulps)
                                   : !isNear(actual.as<double>(), exact, ulps))
    throw Error(what + " is " + actual.str() + ", too far from " +
                Scalar(static_cast<double>(exact)).str());
}

LaunchError expectFailure(const std::function<void()> &work) {
  try {
    work();
  } catch (const LaunchError &error) {
    return error;
  }
  throw Error("a launch that must fail did not");
}

template <std::floating_point T>
std::vector<T> awkwardFloats(size_t count, uint64_t seed) {
  using Limits = std::numeric_limits<T>;
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  constexpr std::array<T, 12> special{0,
                                      1,
                                      2,
                                      0.5,
                                      1.5,
                                      2.5,
                                      3,
                                      Limits::infinity(),
                                      Limits::quiet_NaN(),
                                      Limits::min(),
                                      Limits::max(),
                                      Limits::denorm_min()};
  constexpr int fractionBits = Limits::digits - 1;
  constexpr Bits exponentMask = std::bit_cast<Bits>(Limits::infinity());

  std::vector<T> values;
  for (size_t i = 0; i < count; ++i) {
    Stream random = Stream{seed, 0}.child(i);
    auto bits = static_cast<Bits>(random.seed);
    if (i % 2) {
      Bits exponent = Limits::max_exponent - 9 + random.stream % 16;
      bits = (bits & ~exponentMask) | exponent << fractionBits;
    }
    T value = std::bit_cast<T>(bits);
    // At random, so that two such lists pair the special values in many ways.
    if (i < count / 4)
      value = std::copysign(special[random.stream % special.size()], value);
    values.push_back(value);
  }
  return values;
}

template std::vector<float> awkwardFloats(size_t, uint64_t);
template std::vector<double> awkwardFloats(size_t, uint64_t);

} // namespace kybos::conformance
