// How a launch comes to run the code of its generator's engine.

#ifndef KYBOS_LIB_RUNTIME_LAUNCHES_PROGRAMSIBLINGS_H
#define KYBOS_LIB_RUNTIME_LAUNCHES_PROGRAMSIBLINGS_H

#include "kybos/Runtime/Engines.h"

namespace kybos::detail {

/// The state of the launch's generator, if the kernel draws. It advances
/// nothing.
GeneratorState peekState(const Kernel &kernel, const LaunchOptions &options);

/// The kernel that draws from that state. ValueError if its engine cannot
/// number the items.
Kernel forState(const Kernel &kernel, Items items, const GeneratorState &seen);

/// The launch's stream, under the engine that was seen. A generator advances.
Stream takeStream(const GeneratorState &seen, const LaunchOptions &options);

/// Says why a kernel that has no code of its own has none.
std::string explainLackOfCode(const Kernel &kernel);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_LAUNCHES_PROGRAMSIBLINGS_H
