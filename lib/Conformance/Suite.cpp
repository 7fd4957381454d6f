#include "kybos/Conformance/Suite.h"

#include "Check.h"
#include "kybos/Runtime/Offloader.h"
#include "kybos/Runtime/Scope.h"

#include <algorithm>
#include <iomanip>
#include <ostream>

namespace kybos::conformance {

static Checks allChecks() {
  Checks checks;
  addQueueChecks(checks);
  addArithmeticChecks(checks);
  addControlFlowChecks(checks);
  addArrayChecks(checks);
  addFailureChecks(checks);
  addSumChecks(checks);
  addSampleChecks(checks);
  addHalfChecks(checks);
  addMathChecks(checks);
  addSpecialChecks(checks);
  addSobolChecks(checks);
  addDrawChecks(checks);
  addFillChecks(checks);
  addDistributionChecks(checks);
  addEngineChecks(checks);
  addGradientChecks(checks);
  addProductChecks(checks);
  addCollectorChecks(checks);
  return checks;
}

std::string suiteSource() {
  std::string source;
  for (const Check &check : allChecks())
    source += check.source;
  return source;
}

std::vector<std::string> checkNames() {
  std::vector<std::string> names;
  for (const Check &check : allChecks())
    names.push_back(check.name);
  return names;
}

static Checks selectChecks(const std::vector<std::string> &prefixes) {
  Checks checks = allChecks();
  for (const std::string &prefix : prefixes)
    if (std::ranges::none_of(checks, [&](const Check &check) {
          return check.name.starts_with(prefix);
        }))
      throw ValueError("no check's name starts with '" + prefix + "'");
  if (!prefixes.empty())
    std::erase_if(checks, [&](const Check &check) {
      return std::ranges::none_of(prefixes, [&](const std::string &prefix) {
        return check.name.starts_with(prefix);
      });
    });
  return checks;
}

namespace {

/// Sees each launch of its scope's queue, and leaves the work to others.
class Witness : public Provider {
public:
  std::string name() const override { return "the suite"; }
  Offer offer(const LaunchRequest &) override {
    ++launches;
    return Decline{"it only watches"};
  }
  int launches = 0;
};

struct Outcome {
  std::string cell;
  std::string cause;
};

constexpr std::string_view failed = "FAILED";

} // namespace

static Outcome runCheck(const Check &check, const Program &program,
                        const Queue &queue) {
  if (!queue.device().properties().supportsF64 &&
      check.source.find("f64") != std::string::npos)
    return {"skipped", "the device has no f64"};
  try {
    auto witness = std::make_shared<Witness>();
    HookFactory hook = [&](const Queue &) { return makeOffloader(witness); };
    Scope scope(queue, {&hook, 1});
    Trial trial{program, queue, "ok"};
    try {
      check.run(trial);
    } catch (...) {
      scope.exit(std::current_exception());
      throw;
    }
    scope.exit();
    expect(witness->launches > 0, "its launches went to this device");
    return {trial.remark};
  } catch (const std::exception &error) {
    return {std::string(failed), error.what()};
  }
}

static std::vector<Queue> printLegend(const std::vector<Device> &devices,
                                      std::ostream &output) {
  std::vector<Queue> queues;
  for (const Device &device : devices)
    for (const std::string &target : device.targets()) {
      queues.emplace_back(device, QueueOptions{.target = target});
      output << "[" << queues.size() << "] " << device.filterString() << ", "
             << target << ": " << device.name();
      const auto &details = device.properties().details;
      if (auto driver = details.find("driver"); driver != details.end())
        output << ", driver " << driver->second;
      output << "\n";
    }
  return queues;
}

bool runSuite(const SuiteOptions &options, std::ostream &output) {
  constexpr int nameWidth = 28, cellWidth = 9;
  Checks checks = selectChecks(options.prefixes);
  std::vector<Queue> queues = printLegend(options.devices, output);
  auto label = [](size_t column) {
    return "[" + std::to_string(column + 1) + "]";
  };
  output << "\n" << std::setw(nameWidth) << "";
  for (size_t column = 0; column < queues.size(); ++column)
    output << std::setw(cellWidth) << label(column);
  output << "\n";

  std::string causes;
  size_t failures = 0;
  for (const Check &check : checks) {
    output << std::left << std::setw(nameWidth) << check.name << std::right
           << std::flush;
    Program program = options.programFor(check.source);
    for (size_t column = 0; column < queues.size(); ++column) {
      Outcome outcome = runCheck(check, program, queues[column]);
      output << std::setw(cellWidth) << outcome.cell << std::flush;
      failures += outcome.cell == failed;
      if (!outcome.cause.empty())
        causes +=
            check.name + " " + label(column) + ": " + outcome.cause + "\n";
    }
    output << "\n";
  }
  output << "\n"
         << causes << failures << " of " << checks.size() * queues.size()
         << " checks failed\n";
  return failures == 0;
}

} // namespace kybos::conformance
