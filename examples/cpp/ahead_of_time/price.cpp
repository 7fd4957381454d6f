// Prices an Asian option from an artifact, with no compiler in the process.
//
//     kybos compile examples/asian_option.mlir --target native -o asian.kyb
//     price asian.kyb [SELECTOR]

#include <kybos/Runtime.h>

#include <cmath>
#include <cstdio>

static void price(const char *artifact, const char *selector) {
  constexpr double spot = 2, strike = 2, rate = 0.05, volatility = 0.5;
  constexpr int steps = 64;
  constexpr double drift = (rate - volatility * volatility / 2) / steps;

  kybos::Kernel payoff = kybos::Program::load(artifact).kernel("payoff");
  kybos::Scope scope(selector);
  kybos::Estimate mean = payoff.mean(
      1'000'000, {spot, strike, drift, volatility / std::sqrt(steps), steps},
      {.generator = kybos::Generator(42)})[0];

  double discount = std::exp(-rate);
  std::printf("%.4f +- %.4f on %s\n", discount * mean.value(),
              discount * mean.standardError(),
              scope.queue().device().filterString().c_str());
}

int main(int argc, char **argv) {
  if (argc != 2 && argc != 3) {
    std::fputs("usage: price ARTIFACT [SELECTOR]\n", stderr);
    return 2;
  }
  try {
    price(argv[1], argc == 3 ? argv[2] : "native");
  } catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
