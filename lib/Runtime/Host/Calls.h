// What each call of a host program does.

#ifndef KYBOS_LIB_RUNTIME_HOST_CALLS_H
#define KYBOS_LIB_RUNTIME_HOST_CALLS_H

#include "Host/Handles.h"
#include "kybos/Runtime/HostAbi.h"
#include "kybos/Runtime/World.h"

#include <iosfwd>

namespace kybos::detail {

class HostCalls {
public:
  HostCalls(Program program, std::ostream &output, World across)
      : program(std::move(program)), output(output), across(std::move(across)) {
  }

  void perform(abi::HostCall call, const FailureSite &site, uint64_t *words);

  /// Leaves the scopes that are still open and waits for the program's work.
  /// Gives `error`, or else the first failure that turns up.
  std::exception_ptr finish(std::exception_ptr error);

private:
  Arguments readArguments(std::span<const Parameter> parameters,
                          const uint64_t *words) const;
  void launch(abi::HostCall call, uint64_t *words);
  void fill(const uint64_t *words);
  void matmul(const uint64_t *words);
  Array readTally(const uint64_t *words) const;
  Placement placement(uint64_t handle) const;
  void noteWork(const Placement &on, const Arguments &arguments);

  Program program;
  std::ostream &output;
  World across;
  Handles handles;
  std::string line;
  size_t openScopes = 0;
  std::vector<Queue> busyQueues;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_HOST_CALLS_H
