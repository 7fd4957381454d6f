// The CPU, running code that LLVM compiled for it.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_NATIVE_NATIVEDRIVER_H
#define KYBOS_LIB_RUNTIME_DRIVERS_NATIVE_NATIVEDRIVER_H

#include "kybos/Runtime/Driver.h"

namespace kybos::detail {

/// ValueError if one of the KYBOS_* variables is wrong.
Discovery discoverNativeDevices();

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DRIVERS_NATIVE_NATIVEDRIVER_H
