// Runs a launch in chunks on several threads.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_NATIVE_CHUNKS_H
#define KYBOS_LIB_RUNTIME_DRIVERS_NATIVE_CHUNKS_H

#include "kybos/Runtime/Offloader.h"

#include <chrono>

namespace kybos::detail {

using Entry = std::function<void(abi::NativeFrame *)>;

/// Every chunk but the last has a multiple of `grain` items.
abi::Failure runInChunks(const Entry &entry, const Launch &launch,
                         int64_t grain);

/// For at most `abi::widestVector` items. If they take too long it gives
/// nothing, and has added nothing to any sum, tally, bank or output.
std::optional<abi::Failure>
runUntil(const Entry &entry, const Launch &launch,
         std::chrono::steady_clock::time_point deadline);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DRIVERS_NATIVE_CHUNKS_H
