// The work of a launch's task.

#ifndef KYBOS_LIB_RUNTIME_LAUNCHES_LAUNCHWORK_H
#define KYBOS_LIB_RUNTIME_LAUNCHES_LAUNCHWORK_H

#include "Launches/HostOperands.h"
#include "Launches/Staging.h"

#include <exception>

namespace kybos::detail {

/// The type has a name so that a driver can find the launches that are queued
/// behind its own, and send them to the device together.
struct LaunchWork {
  void operator()(LaunchControl &) const {
    if (outcome && *outcome)
      std::rethrow_exception(*outcome);
    if (outcome || launch.items.count == 0)
      return;
    if (launch.staging)
      launch.staging->begin(launch.items);
    staged.copyToDevice();
    executable->run(launch);
    staged.copyBack();
    if (launch.staging)
      launch.staging->finish();
  }

  Launch launch;
  HostOperands staged;
  std::shared_ptr<Executable> executable;
  /// Set if the launch has run with an earlier one: its failure, or null.
  std::optional<std::exception_ptr> outcome;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_LAUNCHES_LAUNCHWORK_H
