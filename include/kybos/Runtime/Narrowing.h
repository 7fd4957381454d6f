// How a launch of few items gets code with fewer lanes: docs/few-items.md.

#ifndef KYBOS_RUNTIME_NARROWING_H
#define KYBOS_RUNTIME_NARROWING_H

#include "kybos/Runtime/Offloader.h"

namespace kybos::detail {

/// May be called on any thread.
using NarrowCompiler = Code (*)(const Kernel &, const std::string &target);

/// An outermost offloader's provider that has code for the narrow targets too.
class NarrowingProvider : public Provider {
public:
  virtual NarrowCompiler narrowCompiler() const = 0;
};

/// An executable that can make use of such code.
class NarrowingExecutable : public Executable {
public:
  virtual void narrowWith(NarrowCompiler compiler) = 0;
};

/// Introduces the two, if they are of those kinds.
inline void allowNarrowing(Executable &executable, const Provider &provider) {
  auto *taker = dynamic_cast<NarrowingExecutable *>(&executable);
  const auto *giver = dynamic_cast<const NarrowingProvider *>(&provider);
  if (taker && giver)
    taker->narrowWith(giver->narrowCompiler());
}

} // namespace kybos::detail

#endif // KYBOS_RUNTIME_NARROWING_H
