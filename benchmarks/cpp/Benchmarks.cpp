// Kybos beside C++, and beside itself. An item is a path or a walk.

#include "Ratios.h"
#include "Rivals.h"
#include "kybos/Jit/Jit.h"

#include <cmath>

using namespace kybos;
using namespace kybos::bench;

/// The steps that a walk takes to leave [-8, 8]: 73 on average, and uneven.
static constexpr const char *walkSource = R"(
kybos.kernel @walk(%item: i64, %rng: !kybos.rng) -> i32 {
  %start = arith.constant 0.0 : f32
  %wall = arith.constant 8.0 : f32
  %none = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %end:3 = scf.while (%x = %start, %steps = %none, %stream = %rng)
      : (f32, i32, !kybos.rng) -> (f32, i32, !kybos.rng) {
    %distance = math.absf %x : f32
    %inside = arith.cmpf olt, %distance, %wall : f32
    scf.condition(%inside) %x, %steps, %stream : f32, i32, !kybos.rng
  } do {
  ^bb0(%x: f32, %steps: i32, %stream: !kybos.rng):
    %z, %rest = kybos.rng.normal %stream : f32
    %moved = arith.addf %x, %z : f32
    %counted = arith.addi %steps, %one : i32
    scf.yield %moved, %counted, %rest : f32, i32, !kybos.rng
  }
  kybos.return %end#1 : i32
}
)";

static constexpr int64_t items = 1 << 17;
static constexpr GeneratorState state{2004};

/// `run` does the work and `isRight` checks the last result, outside the
/// timing.
template <typename Run, typename Check>
static void add(const char *name, Run run, Check isRight) {
  auto body = [=](benchmark::State &timer) {
    auto result = run();
    for ([[maybe_unused]] auto iteration : timer)
      result = run();
    if (isRight(result))
      timer.SetItemsProcessed(timer.iterations() * items);
    else
      timer.SkipWithError("the result is wrong");
  };
  benchmark::RegisterBenchmark(name, body)
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}

static bool isThePrice(const Estimate &mean) {
  return std::abs(mean.value() - Option::price * std::exp(Option::rate)) <
         6 * mean.standardError();
}

static bool averagesThePrice(const std::vector<float> &payoffs) {
  Estimate mean(DType::F32);
  mean.add(payoffs.data(), payoffs.size());
  return isThePrice(mean);
}

static void addAsianOption(const Queue &oneThread, const Queue &twoThreads) {
  Kernel payoff =
      openProgram(KYBOS_ROOT "/examples/asian_option.mlir").kernel("payoff");
  Option option;
  Arguments arguments{option.spot, option.strike, option.drift, option.shock,
                      Option::steps};
  auto map = [=] {
    Array payoffs = payoff.map(items, arguments, {state, oneThread})[0];
    payoffs.wait();
    return payoffs;
  };
  auto meanOn = [=](const Queue &queue) {
    return [=] { return payoff.mean(items, arguments, {state, queue})[0]; };
  };
  std::vector<float> bits = map().toVector<float>();
  ExactSum total(DType::F32);
  total.add(bits.data(), bits.size());

  add("asian/mean", meanOn(oneThread), isThePrice);
  add("asian/two-threads", meanOn(twoThreads), isThePrice);
  add("asian/map", map, [](const Array &payoffs) {
    return averagesThePrice(payoffs.toVector<float>());
  });
  add(
      "asian/sum",
      [=] { return payoff.sum(items, arguments, {state, oneThread})[0]; },
      [=](const ExactSum &sum) { return sum == total; });
  add(
      "asian/mt19937",
      [=] {
        std::vector<float> payoffs(items);
        payoffsByPlainLoop(option, payoffs);
        return payoffs;
      },
      averagesThePrice);
  add(
      "asian/hand-vectorised",
      [=] {
        std::vector<float> payoffs(items);
        payoffsByHand(option, state.launchStream(), payoffs);
        return payoffs;
      },
      [=](const std::vector<float> &payoffs) { return payoffs == bits; });
}

static void addWalk(const Queue &oneThread, const Queue &scalar) {
  Kernel walk = parseProgram(walkSource).kernel("walk");
  auto meanOn = [=](const Queue &queue) {
    return [=] { return walk.mean(items, {}, {state, queue})[0]; };
  };
  // Wald's identity, with Siegmund's correction of 0.5826 for the overshoot.
  auto isRight = [](const Estimate &mean) {
    return std::abs(mean.value() - (8.5826 * 8.5826 + 0.25)) <
           6 * mean.standardError();
  };
  add("walk/vector", meanOn(oneThread), isRight);
  add("walk/width-1", meanOn(scalar), isRight);
}

int main(int argc, char **argv) {
  // The caller's flags come later, and win.
  std::vector<std::string> words{
      argv[0], "--benchmark_enable_random_interleaving=true",
      "--benchmark_repetitions=9", "--benchmark_min_time=0.1"};
  words.insert(words.end(), argv + 1, argv + argc);
  std::vector<char *> flags;
  for (std::string &word : words)
    flags.push_back(word.data());
  int count = static_cast<int>(flags.size());
  benchmark::Initialize(&count, flags.data());
  if (benchmark::ReportUnrecognizedArguments(count, flags.data()))
    return 2;

  Device cpu("native");
  Queue oneThread(cpu, {.threads = 1});
  benchmark::AddCustomContext("Target", cpu.targets().front());
  addAsianOption(oneThread, Queue(cpu, {.threads = 2}));
  addWalk(oneThread, Queue(cpu, {1, cpu.targets().back()}));
  RatioReporter reporter({{"asian/mean", "asian/mt19937", 6},
                          {"asian/map", "asian/hand-vectorised", 0.9},
                          {"asian/sum", "asian/map", 0.95},
                          {"asian/two-threads", "asian/mean", 1.8},
                          {"walk/vector", "walk/width-1", 2.5}});
  benchmark::RunSpecifiedBenchmarks(&reporter);
  return reporter.sawError();
}
