// Prints the speed goals after Google Benchmark's own table.

#ifndef KYBOS_BENCHMARKS_RATIOS_H
#define KYBOS_BENCHMARKS_RATIOS_H

#include <benchmark/benchmark.h>

namespace kybos::bench {

/// One benchmark must do `least` times the items a second of another.
struct Goal {
  std::string subject;
  std::string baseline;
  double least;
};

class RatioReporter : public benchmark::ConsoleReporter {
public:
  explicit RatioReporter(std::vector<Goal> goals)
      : ConsoleReporter(OO_None), goals(std::move(goals)) {}

  void ReportRuns(const std::vector<Run> &runs) override;
  void Finalize() override;
  bool sawError() const { return hasFailed; }

private:
  std::vector<Goal> goals;
  std::map<std::string, std::vector<double>> rates;
  bool hasFailed = false;
};

} // namespace kybos::bench

#endif // KYBOS_BENCHMARKS_RATIOS_H
