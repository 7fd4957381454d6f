// The list of backends.

#ifndef KYBOS_LIB_RUNTIME_CONTRACT_BACKENDS_H
#define KYBOS_LIB_RUNTIME_CONTRACT_BACKENDS_H

#include "kybos/Runtime/Backend.h"

#include <array>
#include <optional>

namespace kybos::detail {

/// The words of DeviceType in its order, and then one that no device has.
inline constexpr std::array<std::string_view, 4> typeWords{
    "cpu", "gpu", "accelerator", "tpu"};
inline constexpr size_t typeCount = 3;

/// As many as a Backend has values.
inline constexpr size_t maxBackends = 256;

/// It never moves, so it needs no lock of its own.
template <typename T>
struct PerBackend {
  T &operator[](Backend backend) { return all[static_cast<size_t>(backend)]; }

  std::array<T, maxBackends> all{};
};

std::optional<Backend> findBackend(std::string_view name);

/// ValueError if the descriptor is malformed, or its name is taken.
Backend addBackend(const BackendDescriptor &descriptor);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_CONTRACT_BACKENDS_H
