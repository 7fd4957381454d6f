#include "Ratios.h"

#include <algorithm>
#include <cstdio>

using namespace kybos::bench;

void RatioReporter::ReportRuns(const std::vector<Run> &runs) {
  for (const Run &run : runs) {
    auto rate = run.counters.find("items_per_second");
    bool isWrong = rate == run.counters.end();
    hasFailed |= isWrong;
    if (!isWrong && run.run_type == Run::RT_Iteration)
      rates[run.run_name.function_name].push_back(rate->second);
    if (isWrong || run.aggregate_name == "median")
      ConsoleReporter::ReportRuns({run});
  }
}

void RatioReporter::Finalize() {
  std::printf(
      "\nRatios of the medians, and of the quartiles at their worst and "
      "best\n");
  for (auto &[name, samples] : rates)
    std::ranges::sort(samples);
  for (const Goal &goal : goals) {
    if (!rates.contains(goal.subject) || !rates.contains(goal.baseline))
      continue;
    auto ratio = [&](size_t quartile) {
      const auto &ours = rates[goal.subject], &theirs = rates[goal.baseline];
      return ours[(ours.size() - 1) * quartile / 4] /
             theirs[(theirs.size() - 1) * (4 - quartile) / 4];
    };
    std::printf("%-18s over %-22s %6.2f (%.2f to %.2f), goal %.2f%s\n",
                goal.subject.c_str(), goal.baseline.c_str(), ratio(2), ratio(1),
                ratio(3), goal.least, ratio(2) < goal.least ? ": MISSED" : "");
  }
}
