// Running the probe of kybos/Runtime/Probe.h, once for each device.

#ifndef KYBOS_LIB_RUNTIME_LAUNCHES_PROBING_H
#define KYBOS_LIB_RUNTIME_LAUNCHES_PROBING_H

#include "kybos/Runtime/Offloader.h"

namespace kybos::detail {

/// Throws DeviceError if the request's kernel is exact and its device fails the
/// probe. The probe's code comes from the kernel's program or else `compiler`;
/// a program made by hand may have neither, and is then taken on trust.
void requireProbed(const LaunchRequest &request, const std::string &target,
                   Provider *compiler);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_LAUNCHES_PROBING_H
