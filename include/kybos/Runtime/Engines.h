// A kernel has code of its own for each engine (docs/engines.md).

#ifndef KYBOS_RUNTIME_ENGINES_H
#define KYBOS_RUNTIME_ENGINES_H

#include "kybos/Runtime/Kernel.h"

namespace kybos {

inline constexpr std::array<Engine, 3> allEngines{Engine::Philox, Engine::Sfc64,
                                                  Engine::Sobol};

/// The kernel that a launch with a generator of this engine runs, which is what
/// providers see. Its program has the same id, and its source names the engine.
/// If the artifact has no code for that engine, neither has the result.
Kernel forEngine(const Kernel &kernel, Engine engine);

} // namespace kybos

#endif // KYBOS_RUNTIME_ENGINES_H
