// Derivatives, against closed forms on the host and their own digests.

#include "Check.h"
#include "kybos/Runtime/Generator.h"

namespace kybos::conformance {

// A walk through a local array, a gamma variate, and a count.
static constexpr const char *gradientSource = R"(
kybos.kernel @hedged.$T(%item: i64, %rng: !kybos.rng, %vol: $T, %shape: $T) -> ($T, $T) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %unit = arith.constant 1.0 : $T
  %floor = arith.constant 0.0 : $T
  %price = memref.alloca() : memref<$T>
  memref.store %unit, %price[] : memref<$T>
  %steps = arith.andi %item, %one : i64
  %end = arith.addi %steps, %one : i64
  %rest = scf.for %step = %zero to %end step %one iter_args(%stream = %rng)
      -> !kybos.rng : i64 {
    %shock, %next = kybos.rng.normal %stream, %floor, %vol : $T
    %growth = math.exp %shock : $T
    %old = memref.load %price[] : memref<$T>
    %new = arith.mulf %old, %growth : $T
    memref.store %new, %price[] : memref<$T>
    scf.yield %next : !kybos.rng
  }
  %last = memref.load %price[] : memref<$T>
  %gain = arith.subf %last, %unit : $T
  %payoff = arith.maximumf %gain, %floor : $T
  %root = math.sqrt %payoff : $T
  %variate, %spent = kybos.rng.gamma %rest, %shape, %unit : $T
  kybos.return %root, %variate : $T, $T
}
kybos.gradient @vega.$T of @hedged.$T wrt [0] results [0]
kybos.gradient @implicit.$T of @hedged.$T wrt [1] results [1]

kybos.kernel @tossed.$T(%item: i64, %rng: !kybos.rng, %chance: $T) -> i1 {
  %heads, %next = kybos.rng.bernoulli %rng, %chance : $T -> i1
  kybos.return %heads : i1
}
kybos.gradient @scored.$T of @tossed.$T wrt [0]
)";

static constexpr int64_t count = 1024;

/// The chance that a gamma variate is below `x`.
static long double gammaBelow(long double shape, long double x) {
  long double term = expl(shape * logl(x) - x) / tgammal(shape + 1), sum = 0;
  for (int n = 1; n < 200; ++n) {
    sum += term;
    term *= x / (shape + n);
  }
  return sum;
}

static long double gammaSlope(long double shape, long double x) {
  constexpr long double step = 1e-4L;
  long double density = expl((shape - 1) * logl(x) - x) / tgammal(shape);
  return (gammaBelow(shape - step, x) - gammaBelow(shape + step, x)) /
         (2 * step * density);
}

template <typename T>
static void checkGradients(Trial &trial) {
  constexpr T vol = 0.5, shape = 1.5, chance = 0.25;
  auto run = [&](const std::string &name, Arguments arguments) {
    return trial[name + "." + typeName<T>()].map(count, std::move(arguments),
                                                 {.generator = Generator(19)});
  };
  std::vector<Array> values = run("hedged", {vol, shape});
  std::vector<double> all;
  auto compare = [&](const std::string &name, const std::vector<Array> &results,
                     const std::function<long double(long double)> &exact) {
    std::vector<Scalar> own = elementsOf(results[0]);
    std::vector<double> slopes = results[1].toVector<double>();
    for (int64_t i = 0; i < count; ++i) {
      long double expected =
          exact(isFloat(own[i].dtype()) ? own[i].as<double>()
                                        : static_cast<double>(own[i].bits()));
      expect(std::abs(slopes[i] - expected) <=
                 (sizeof(T) == 4 ? 1e-3 : 1e-6) * std::abs(expected),
             name + " at item " + std::to_string(i) + " is near " +
                 Scalar(static_cast<double>(expected)).str());
    }
    all.insert(all.end(), slopes.begin(), slopes.end());
    return own;
  };
  auto expectValues = [&](const Array &plain, const std::vector<Scalar> &own) {
    expectEach(plain, count, "a value beside its derivative",
               [&](int64_t i) { return own[i]; });
  };

  auto vega = [](long double root) {
    long double gain = root * root;
    return root > 0 ? (1 + gain) * log1pl(gain) / (2 * root * vol) : 0;
  };
  expectValues(values[0], compare("vega", run("vega", {vol, shape}), vega));
  expectValues(values[1],
               compare("a gamma's slope", run("implicit", {vol, shape}),
                       [](long double x) { return gammaSlope(shape, x); }));
  compare("a score", run("scored", {chance}),
          [](long double heads) { return heads / chance; });
  expectDigest("gradients." + typeName<T>(), Array::from(all));
}

template <typename T>
static Check gradientCheck() {
  return {"gradients." + typeName<T>(), forType<T>(gradientSource),
          checkGradients<T>};
}

void addGradientChecks(Checks &checks) {
  checks.insert(checks.end(),
                {gradientCheck<float>(), gradientCheck<double>()});
}

} // namespace kybos::conformance
