// Draws and fills under the engine sfc64.

#include "Check.h"
#include "kybos/Runtime/Fill.h"
#include "kybos/Runtime/Sfc64.h"

namespace kybos::conformance {

/// A little before the end of a tile.
static constexpr GeneratorState start{0x0123456789abcdef, 0xfedcba9876543210,
                                      (uint64_t{1} << 34) - 1001, 0,
                                      Engine::Sfc64};
static constexpr int64_t sampleCount = 8191;

/// Neighbouring items take different numbers of words.
static constexpr std::string_view wordsSource = R"(
kybos.declare_fill "bits" : () -> i32
kybos.kernel @sfc64.words(%item: i64, %rng: !kybos.rng) -> i64
    attributes {engine = "sfc64"} {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %seven = arith.constant 7 : i64
  %skips = arith.andi %item, %seven : i64
  %later = scf.for %i = %zero to %skips step %one iter_args(%now = %rng)
      -> !kybos.rng : i64 {
    %skipped, %next = kybos.rng.bits %now : i64
    scf.yield %next : !kybos.rng
  }
  %word, %last = kybos.rng.bits %later : i64
  kybos.return %word : i64
}
)";

static constexpr std::string_view samplesSource = R"(
kybos.declare_fill "normal" : () -> $T
kybos.kernel @sfc64.$T(%item: i64, %rng: !kybos.rng, %shape: $T)
    -> ($T, $T, $T, $T) attributes {engine = "sfc64"} {
  %one = arith.constant 1.0 : $T
  %first, %r1 = kybos.rng.normal %rng : $T
  %wait, %r2 = kybos.rng.exponential %r1 : $T
  %second, %r3 = kybos.rng.normal %r2 : $T
  %gamma, %r4 = kybos.rng.gamma %r3, %shape, %one : $T
  kybos.return %first, %wait, %second, %gamma : $T, $T, $T, $T
}
)";

/// An artifact of the suite holds the fills of Philox alone.
static bool canFill(Trial &trial) {
  if (trial.program.source().text.empty())
    trial.remark = "no fill";
  return !trial.program.source().text.empty();
}

static void checkWords(Trial &trial) {
  Stream launch = start.launchStream();
  expectEach(trial["sfc64.words"].map(300, {}, {start}).front(), 300, "a word",
             [&](int64_t item) {
               sfc64::State state({launch.seed, launch.stream + item});
               for (int64_t skipped = 0; skipped < item % 8; ++skipped)
                 state.next();
               return static_cast<int64_t>(state.next());
             });
  if (!canFill(trial))
    return;
  Generator generator(start), host(start);
  Array words = Array::zeros({sampleCount}, DType::U32);
  fill(trial.program, generator, "bits", {}, words);
  expectEach(words, sampleCount, "a fill's word",
             [&](int64_t) { return host(); });
}

static void expectSamples(const std::string &name, const Array &samples,
                          double mean, double variance) {
  Estimate deviations, squares;
  for (Scalar sample : elementsOf(samples)) {
    double deviation = sample.as<double>() - mean;
    deviations.add(deviation);
    squares.add(deviation * deviation);
  }
  expect(std::abs(deviations.value()) < 4.5 * deviations.standardError() &&
             std::abs(squares.value() - variance) <
                 4.5 * squares.standardError(),
         name + " has its mean and variance");
  expectDigest(name, samples);
}

template <std::floating_point T>
static void checkSamples(Trial &trial) {
  std::string name = forType<T>("sfc64.$T");
  auto draw = [&](T shape) {
    return trial[name].map(sampleCount, {shape}, {start});
  };
  std::vector<Array> drawn = draw(2.5);
  expectSamples(name + ".normal", drawn[0], 0, 1);
  expectSamples(name + ".exponential", drawn[1], 1, 1);
  expectSamples(name + ".second", drawn[2], 0, 1);
  expectSamples(name + ".gamma", drawn[3], 2.5, 2.5);
  expectSamples(name + ".boosted", draw(0.5)[3], 0.5, 0.5);
  if (!canFill(trial))
    return;
  Generator generator(start);
  Array filled = Array::zeros({sampleCount}, dtypeOf<T>);
  fill(trial.program, generator, "normal", {}, filled);
  expectSamples(name + ".fill", filled, 0, 1);
}

void addEngineChecks(Checks &checks) {
  std::string samples(samplesSource);
  checks.push_back({"sfc64.words", std::string(wordsSource), checkWords});
  checks.push_back({"sfc64.f32", forType<float>(samples), checkSamples<float>});
  checks.push_back(
      {"sfc64.f64", forType<double>(samples), checkSamples<double>});
}

} // namespace kybos::conformance
