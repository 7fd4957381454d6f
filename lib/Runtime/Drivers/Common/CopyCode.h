// The kernel that copies strided elements. The runtime holds it ready, since it
// must work with no compiler.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_COMMON_COPYCODE_H
#define KYBOS_LIB_RUNTIME_DRIVERS_COMMON_COPYCODE_H

#include "kybos/Runtime/Artifact.h"

namespace kybos::detail {

inline constexpr std::string_view copyEntry = "kybos_copy";
inline constexpr size_t copyAxes = 3;

/// Work item w copies element w, counted from the innermost axis.
enum CopyArgument : uint8_t {
  CopyTo,
  CopyFrom,
  CopyCount,
  /// Of the innermost axis and the middle one.
  CopyExtents,
  /// An offset and then a stride for each axis, innermost first, in elements.
  CopyToLayout = CopyExtents + copyAxes - 1,
  CopyFromLayout = CopyToLayout + 1 + copyAxes,
  CopyArgumentCount = CopyFromLayout + 1 + copyAxes
};

/// `target` is one of those in DeviceAbi.h.
Code makeCopyCode(std::string_view target, unsigned elementBytes);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DRIVERS_COMMON_COPYCODE_H
