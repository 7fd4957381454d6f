// The devices and kernels that the drivers' tests share.

#ifndef KYBOS_TEST_UNIT_DRIVERS_DEVICES_H
#define KYBOS_TEST_UNIT_DRIVERS_DEVICES_H

#include "Runtime/Fakes.h"
#include "kybos/Jit/Jit.h"

#include <numeric>

/// Skips the test if the backend has no device, or fails it if it must have
/// one. `inFreshProcess` runs a test again from its start, and must find no
/// driver open.
#define REQUIRE_BACKEND(name)                                                  \
  if (!kybos::test::isFreshProcess() && kybos::devices(name).empty()) {        \
    ASSERT_FALSE(kybos::test::isRequired(name))                                \
        << "KYBOS_TEST_BACKENDS names a backend that has no device: "          \
        << kybos::test::explainAbsence(name);                                  \
    GTEST_SKIP() << kybos::test::explainAbsence(name);                         \
  }

namespace kybos::test {

inline bool isFreshProcess() {
  return !GTEST_FLAG_GET(internal_run_death_test).empty();
}

inline bool isRequired(const std::string &backend) {
  const char *required = std::getenv("KYBOS_TEST_BACKENDS");
  return required && std::string(required).find(backend) != std::string::npos;
}

inline std::string explainAbsence(const std::string &backend) {
  try {
    return Device(backend).name();
  } catch (const DeviceError &error) {
    return error.what();
  }
}

/// Runs once for Vulkan and once for OpenCL, on the backend's best device.
class OnEachBackend : public testing::TestWithParam<std::string> {
protected:
  void SetUp() override { REQUIRE_BACKEND(GetParam()); }
  static Device device() { return Device(GetParam()); }
  static LaunchOptions there() { return {.on = device()}; }
};

#define INSTANTIATE_ON_EACH_BACKEND(Suite)                                     \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values("vulkan", "opencl"),       \
                           [](const auto &info) { return info.param; })

/// A kernel of kernels.mlir.
inline Kernel kernel(std::string_view name) {
  static Program program = openProgram(KYBOS_TEST_KERNELS);
  return program.kernel(name);
}

template <typename T>
std::vector<T> sequence(size_t count, T first = 0) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

} // namespace kybos::test

#endif // KYBOS_TEST_UNIT_DRIVERS_DEVICES_H
