// Filling arrays with random samples, from kernels that are already compiled.
// kybos/Jit/Random.h compiles them as they are needed.

#ifndef KYBOS_RUNTIME_FILL_H
#define KYBOS_RUNTIME_FILL_H

#include "kybos/Runtime/Distribution.h"
#include "kybos/Runtime/Kernel.h"

namespace kybos {

struct FillOptions {
  Placement on;
  /// For "integers": whether `high` itself can be drawn.
  bool endpoint = false;
};

/// Gives a program that holds the kernel `signature.kernelName()`.
using FillPrograms = std::function<Program(const FillSignature &signature)>;

/// Fills `out` in row-major order, and advances the generator by its size.
///
/// A scalar parameter is converted to the type that the distribution needs. An
/// array must have that type, and is broadcast to the shape of `out`; the call
/// waits for it, and checks it on the host. A bad parameter is a ValueError
/// that names it, and no call that throws advances the generator.
Event fill(const FillPrograms &programs, Generator &generator,
           std::string_view distribution, Arguments parameters,
           const Array &out, const FillOptions &options = {});

/// For a program whose source has the `kybos.declare_fill` or `kybos.fill` ops.
Event fill(const Program &program, Generator &generator,
           std::string_view distribution, Arguments parameters,
           const Array &out, const FillOptions &options = {});

} // namespace kybos

#endif // KYBOS_RUNTIME_FILL_H
