#ifndef KYBOS_LIB_RUNTIME_DRIVERS_NATIVE_NATIVEEXECUTABLE_H
#define KYBOS_LIB_RUNTIME_DRIVERS_NATIVE_NATIVEEXECUTABLE_H

#include "kybos/Runtime/Driver.h"

namespace kybos::detail {

/// Unlike `makeNativeExecutable`'s, it knows how wide its code is.
std::shared_ptr<Executable> loadNativeCode(const Code &code);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DRIVERS_NATIVE_NATIVEEXECUTABLE_H
