#include "Rivals.h"

#include <algorithm>
#include <cmath>
#include <random>

void kybos::bench::payoffsByPlainLoop(const Option &option,
                                      std::span<float> payoffs) {
  std::mt19937 engine(std::random_device{}());
  std::normal_distribution<float> normal;
  for (float &payoff : payoffs) {
    float price = option.spot, total = 0;
    for (int step = 0; step < Option::steps; ++step) {
      price *= std::exp(option.drift + option.shock * normal(engine));
      total += price;
    }
    float average = (total + 0.5F * (option.spot - price)) / Option::steps;
    payoff = std::max(average - option.strike, 0.0F);
  }
}
