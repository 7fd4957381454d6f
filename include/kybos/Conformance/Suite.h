// The checks that every device must pass. They need the runtime alone.

#ifndef KYBOS_CONFORMANCE_SUITE_H
#define KYBOS_CONFORMANCE_SUITE_H

#include "kybos/Runtime/Kernel.h"

#include <iosfwd>

namespace kybos::conformance {

/// The MLIR of all the suite's kernels, to be compiled ahead of time.
std::string suiteSource();

std::vector<std::string> checkNames();

struct SuiteOptions {
  /// Gives a program that holds at least the kernels of a part of that source.
  std::function<Program(const std::string &source)> programFor;
  /// Each of a device's targets is checked apart.
  std::vector<Device> devices;
  /// Only the checks whose names start with one of these, if there are any.
  std::vector<std::string> prefixes;
};

/// Prints a table, then the cause of each failure and skip. Says whether
/// nothing failed. ValueError if a prefix matches no check.
bool runSuite(const SuiteOptions &options, std::ostream &output);

} // namespace kybos::conformance

#endif // KYBOS_CONFORMANCE_SUITE_H
