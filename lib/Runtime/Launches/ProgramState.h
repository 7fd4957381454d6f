// What a Program points to.

#ifndef KYBOS_LIB_RUNTIME_LAUNCHES_PROGRAMSTATE_H
#define KYBOS_LIB_RUNTIME_LAUNCHES_PROGRAMSTATE_H

#include "Support/Access.h"
#include "Threads/Published.h"
#include "kybos/Runtime/Driver.h"
#include "kybos/Runtime/Engines.h"

namespace kybos::detail {

struct LoadedCode {
  Device device;
  /// Either the provider's code that this was loaded from...
  std::weak_ptr<const Code> offered;
  /// ...or the best target of the queues for which the kernel keeps it.
  std::string bestTarget;
  /// Tells apart offered codes that share an owner.
  const Code *address = nullptr;
  std::string target;
  std::shared_ptr<Executable> executable;
};

struct ProgramState {
  Artifact artifact;
  Source source;
  uint64_t id;
  /// For each kernel.
  std::vector<Published<std::vector<LoadedCode>>> loaded;
  /// The same program for each other engine, made when it is first needed.
  std::array<Published<Program>, allEngines.size()> siblings;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_LAUNCHES_PROGRAMSTATE_H
