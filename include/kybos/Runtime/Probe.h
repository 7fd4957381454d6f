// The known answers that a GPU driver's device must give before it may run an
// exact kernel.

#ifndef KYBOS_RUNTIME_PROBE_H
#define KYBOS_RUNTIME_PROBE_H

#include "kybos/Runtime/Kernel.h"
#include "kybos/Runtime/Source.h"

namespace kybos {

/// The probe's kernels have names that start so. An artifact with GPU code
/// holds them too, as it may run where there is no compiler.
inline constexpr std::string_view probePrefix = "kybos.probe.";

Source probeSource();

} // namespace kybos

#endif // KYBOS_RUNTIME_PROBE_H
