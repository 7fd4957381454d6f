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
/// A parameter is converted to the type that the distribution needs. An array
/// is broadcast to the shape of `out`, which it may overlap; the call waits for
/// it, and checks it on the host. A bad parameter is a ValueError that names
/// it, and no call that throws advances the generator.
Event fill(const FillPrograms &programs, Generator &generator,
           std::string_view distribution, Arguments parameters,
           const Array &out, const FillOptions &options = {});

/// For a program whose source has the `kybos.declare_fill` or `kybos.fill` ops.
Event fill(const Program &program, Generator &generator,
           std::string_view distribution, Arguments parameters,
           const Array &out, const FillOptions &options = {});

/// What a fill of one element gives, computed on the calling thread. It waits
/// for no queue, so the parameters must be scalars.
Scalar sampleOne(const FillPrograms &programs, Generator &generator,
                 std::string_view distribution, Arguments parameters,
                 DType dtype, bool endpoint = false);

/// The shape to which the parameters broadcast.
Shape broadcastShape(std::string_view distribution,
                     const Arguments &parameters);

/// Where work on these operands goes: `on`, else the device of the first that
/// has one, else the current queue.
Queue findQueue(const Arguments &operands, const Placement &on);

/// A queue on the CPU, for draws whose results the host needs. It exists even
/// if KYBOS_VISIBLE_DEVICES hides the native devices.
Queue hostQueue();

} // namespace kybos

#endif // KYBOS_RUNTIME_FILL_H
