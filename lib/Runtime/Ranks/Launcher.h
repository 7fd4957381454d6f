// What started this process, as its environment tells.

#ifndef KYBOS_LIB_RUNTIME_RANKS_LAUNCHER_H
#define KYBOS_LIB_RUNTIME_RANKS_LAUNCHER_H

#include "kybos/Runtime/World.h"

namespace kybos::detail {

struct Launcher {
  const char *name;
  /// Why its ranks cannot be reached; null if MPI may reach them.
  const char *obstacle;
  Rank rank;
};

/// Nothing unless this process is one of several.
std::optional<Launcher> findLauncher();

/// "this process is rank 1 of 4 under mpirun, but `problem`".
[[noreturn]] void refuseLauncher(const Launcher &launcher,
                                 std::string_view problem);

/// Loads MPI and starts it, unless the program has. Call it once.
std::shared_ptr<Group> joinThroughMpi(const Launcher &launcher);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_RANKS_LAUNCHER_H
