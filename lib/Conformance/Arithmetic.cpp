// Integer and float operations, against the host's.

#include "Check.h"

#include <algorithm>

namespace kybos::conformance {

namespace {
template <typename T>
struct Operation {
  Output output;
  Scalar (*reference)(T x, T y);
};
} // namespace

static Output binary(const std::string &op) {
  return {op, "arith." + op + " %x, %y : $T", "$T"};
}

static Output compare(const std::string &op, const std::string &predicate) {
  return {predicate, "arith." + op + " " + predicate + ", %x, %y : $T", "i1"};
}

static Output convert(const std::string &op, const std::string &type) {
  return {op + "_" + type, "arith." + op + " %x : $T to " + type, type};
}

/// `isPromised` says whether a result is the same on every device.
template <typename T>
static Check operationCheck(
    const std::string &group, std::vector<Operation<T>> operations,
    const std::vector<T> &xs, const std::vector<T> &ys,
    bool (*isPromised)(Scalar) = [](Scalar) { return true; }) {
  std::string name = group + "." + typeName<T>();
  std::vector<Output> outputs;
  for (const Operation<T> &operation : operations)
    outputs.push_back(operation.output);
  auto run = [=](Trial &trial) {
    auto results = trial[name].map(static_cast<int64_t>(xs.size()),
                                   {Array::from(xs), Array::from(ys)});
    for (size_t op = 0; op < operations.size(); ++op) {
      std::vector<Scalar> actual = elementsOf(results[op]);
      for (size_t i = 0; i < xs.size(); ++i) {
        Scalar expected = operations[op].reference(xs[i], ys[i]);
        if (actual[i] != expected && isPromised(expected))
          expectSame(actual[i], expected,
                     outputs[op].name + " of " + Scalar(xs[i]).str() + " and " +
                         Scalar(ys[i]).str());
      }
    }
  };
  return {name, elementwiseKernel(name, typeName<T>(), outputs), run};
}

// The wide type holds every true result, which then wraps.
#define KYBOS_REFERENCE(type, expression)                                      \
  [](T a, T b) -> Scalar {                                                     \
    [[maybe_unused]] Int128 x = +a, y = +b, u = U(a), v = U(b);                \
    return static_cast<type>(expression);                                      \
  }

template <typename T>
static Check integerCheck() {
  using U = std::make_unsigned_t<T>;
  using Limits = std::numeric_limits<T>;
  constexpr int width = 8 * sizeof(T);
  std::vector<T> edges{1,
                       2,
                       3,
                       7,
                       -1,
                       -2,
                       -7,
                       100,
                       -100,
                       width - 1,
                       width,
                       width + 1,
                       Limits::min(),
                       Limits::max(),
                       Limits::max() / 2 + 2};
  for (uint64_t i = 0; i < 12; ++i)
    edges.push_back(static_cast<T>(Stream{1, 0}.child(i).seed) >> i % width |
                    1);
  std::vector<T> xs, ys;
  for (T y : edges) {
    xs.push_back(0);
    xs.insert(xs.end(), edges.begin(), edges.end());
    ys.resize(xs.size(), y);
  }
  // Whole vectors of smaller operands, which a target may divide another way.
  for (uint64_t i = 0; i < 256; ++i) {
    Stream random = Stream{2, 0}.child(i);
    int64_t y = static_cast<int64_t>(random.stream >> (13 + i % 51)) | 1;
    int64_t multiple = static_cast<int64_t>(random.seed >> 13) / y * y;
    xs.push_back(static_cast<T>(multiple + y - static_cast<int64_t>(i % 2)));
    ys.push_back(static_cast<T>(i / 128 && i % 3 == 0 ? -y : y));
  }
  return operationCheck<T>(
      "arithmetic",
      {{binary("addi"), KYBOS_REFERENCE(T, x + y)},
       {binary("subi"), KYBOS_REFERENCE(T, x - y)},
       {binary("muli"), KYBOS_REFERENCE(T, (x * y))},
       {binary("divsi"), KYBOS_REFERENCE(T, x / y)},
       {binary("remsi"), KYBOS_REFERENCE(T, x % y)},
       {binary("floordivsi"),
        KYBOS_REFERENCE(T, x / y - (x % y != 0 && (x < 0) != (y < 0)))},
       {binary("ceildivsi"),
        KYBOS_REFERENCE(T, x / y + (x % y != 0 && (x < 0) == (y < 0)))},
       {binary("divui"), KYBOS_REFERENCE(T, u / v)},
       {binary("remui"), KYBOS_REFERENCE(T, u % v)},
       {binary("shli"), KYBOS_REFERENCE(T, v < width ? u << v : 0)},
       {binary("shrui"), KYBOS_REFERENCE(T, v < width ? u >> v : 0)},
       {binary("shrsi"), KYBOS_REFERENCE(T, x >> (v < width ? v : width))},
       {binary("minsi"), KYBOS_REFERENCE(T, x < y ? x : y)},
       {binary("maxui"), KYBOS_REFERENCE(T, u < v ? v : u)},
       {compare("cmpi", "slt"), KYBOS_REFERENCE(bool, x < y)},
       {compare("cmpi", "uge"), KYBOS_REFERENCE(bool, u >= v)},
       {convert("sitofp", "f32"), KYBOS_REFERENCE(float, a)},
       {convert("uitofp", "f32"), KYBOS_REFERENCE(float, U(a))}},
      xs, ys);
}

#undef KYBOS_REFERENCE

/// A device may flush a subnormal, or a result that rounds up from one.
static bool isAboveSubnormals(Scalar value) {
  if (!isFloat(value.dtype()))
    return true;
  double smallest = value.dtype() == DType::F32
                        ? std::numeric_limits<float>::min()
                        : std::numeric_limits<double>::min();
  double magnitude = std::abs(value.as<double>());
  return magnitude == 0 || !(magnitude <= smallest);
}

#define KYBOS_REFERENCE(expression)                                            \
  []([[maybe_unused]] T x, [[maybe_unused]] T y) -> Scalar {                   \
    return (expression);                                                       \
  }

template <typename T>
static Check floatCheck() {
  std::vector<T> xs = awkwardFloats<T>(4096, 1), ys = awkwardFloats<T>(4096, 2);
  for (size_t i = 0; i < xs.size(); ++i)
    if (!isAboveSubnormals(xs[i]) || !isAboveSubnormals(ys[i]) ||
        !isAboveSubnormals(xs[i] * ys[i]))
      xs[i] = ys[i] = T(i) / 7;
  std::vector<Operation<T>> operations{
      {binary("addf"), KYBOS_REFERENCE(x + y)},
      {binary("subf"), KYBOS_REFERENCE(x - y)},
      {binary("mulf"), KYBOS_REFERENCE(x * y)},
      {{"unfused", "arith.addf %mulf, %x : $T", "$T"},
       KYBOS_REFERENCE(x * y + x)},
      {{"unsimplified", "arith.subf %addf, %y : $T", "$T"},
       KYBOS_REFERENCE((x + y) - y)},
      {binary("divf"), KYBOS_REFERENCE(x / y)},
      {{"sqrt", "math.sqrt %x : $T", "$T"}, KYBOS_REFERENCE(std::sqrt(x))},
      {{"negf", "arith.negf %x : $T", "$T"}, KYBOS_REFERENCE(-x)},
      {compare("cmpf", "olt"), KYBOS_REFERENCE(x < y)},
      {compare("cmpf", "oeq"), KYBOS_REFERENCE(x == y)},
      {compare("cmpf", "uge"), KYBOS_REFERENCE(!(x < y))},
      {compare("cmpf", "uno"), KYBOS_REFERENCE(std::isunordered(x, y))}};
  if (sizeof(T) == 8)
    operations.push_back({convert("truncf", "f32"), KYBOS_REFERENCE(float(x))});
  return operationCheck<T>("arithmetic", operations, xs, ys, isAboveSubnormals);
}

template <typename T>
static Check castCheck() {
  std::vector<T> xs, ys;
  for (uint64_t i = 0; i < 1000; ++i) {
    auto bits = static_cast<int64_t>(Stream{3, 0}.child(i).seed);
    xs.push_back(T(bits >> (1 + i % 63)) * T(0.75));
    ys.push_back(T(uint32_t(bits) >> (1 + i % 31)) * T(1.75));
  }
  return operationCheck<T>(
      "casts",
      {{convert("fptosi", "i64"), KYBOS_REFERENCE(int64_t(x))},
       {{"unsigned", "arith.fptoui %y : $T to i32", "i32"},
        KYBOS_REFERENCE(int32_t(uint32_t(y)))},
       {{"odd", "arith.muli %fptosi_i64, %fptosi_i64 : i64", "i64"},
        KYBOS_REFERENCE(int64_t(uint64_t(int64_t(x)) * int64_t(x)))},
       {{"fromSigned", "arith.sitofp %odd : i64 to $T", "$T"},
        KYBOS_REFERENCE(T(int64_t(uint64_t(int64_t(x)) * int64_t(x))))},
       {{"fromUnsigned", "arith.uitofp %odd : i64 to $T", "$T"},
        KYBOS_REFERENCE(T(uint64_t(int64_t(x)) * int64_t(x)))}},
      xs, ys);
}

#undef KYBOS_REFERENCE

/// Either answer conforms: the table says which the device gives.
template <typename T>
static Check subnormalCheck() {
  std::string name = "subnormals." + typeName<T>();
  auto run = [name](Trial &trial) {
    T smallest = std::numeric_limits<T>::min();
    Array product = trial[name].map(
        1, {Array::from<T>({smallest}), Array::from<T>({0.25})})[0];
    bool isKept = product.get({0}) == Scalar(smallest / 4);
    if (!isKept)
      expectSame(product.get({0}), T(0), "a flushed product");
    trial.remark = isKept ? "kept" : "flushed";
  };
  return {name, elementwiseKernel(name, typeName<T>(), {binary("mulf")}), run};
}

void addArithmeticChecks(Checks &checks) {
  checks.insert(checks.end(),
                {integerCheck<int8_t>(), integerCheck<int16_t>(),
                 integerCheck<int32_t>(), integerCheck<int64_t>(),
                 floatCheck<float>(), floatCheck<double>(), castCheck<float>(),
                 castCheck<double>(), subnormalCheck<float>(),
                 subnormalCheck<double>()});
}

} // namespace kybos::conformance
