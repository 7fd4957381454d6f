// The timings of `kybos check --speed`.

#ifndef KYBOS_TOOLS_KYBOS_SPEED_H
#define KYBOS_TOOLS_KYBOS_SPEED_H

#include "kybos/Runtime/Device.h"

#include <iosfwd>

namespace kybos::tool {

/// A table with a column for each device, and then the cause of each gap.
void printSpeeds(const std::vector<Device> &devices, std::ostream &output);

} // namespace kybos::tool

#endif // KYBOS_TOOLS_KYBOS_SPEED_H
