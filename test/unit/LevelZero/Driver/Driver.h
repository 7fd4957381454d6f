// A Level Zero driver whose one "GPU" is the OpenCL CPU device. It aborts on a
// call that breaks the specification, and shows the fault that KYBOS_TEST_FAULT
// names at the time of each call.

#ifndef KYBOS_TEST_UNIT_LEVELZERO_DRIVER_DRIVER_H
#define KYBOS_TEST_UNIT_LEVELZERO_DRIVER_DRIVER_H

#define CL_TARGET_OPENCL_VERSION 210
#include <CL/cl.h>
#include <level_zero/ze_ddi.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

struct Backing {
  cl_device_id device = nullptr;
  cl_context context = nullptr;
};
/// Its device is null if OpenCL has no CPU that takes SPIR-V.
const Backing &backing();

/// Whether the bytes lie within one allocation.
bool isDeviceMemory(const void *start, size_t size = 1);

inline constexpr uint32_t copyOnlyGroup = 0, computeGroup = 1;
inline constexpr uint32_t largestWorkgroup = 64;

struct Kernel {
  cl_kernel compiled;
  size_t workgroupSize = 0;
  std::vector<uint64_t> arguments;
};

inline bool hasFault(std::string_view name) {
  const char *fault = std::getenv("KYBOS_TEST_FAULT");
  return fault && fault == name;
}

inline void require(bool holds, const char *rule) {
  if (holds)
    return;
  std::fprintf(stderr, "the Level Zero test driver requires that %s\n", rule);
  std::abort();
}

inline void succeed(cl_int status) {
  require(status == CL_SUCCESS, "each OpenCL call succeeds");
}

/// Handles are the addresses of the driver's objects.
template <typename Object, typename Handle>
Object &objectOf(Handle handle) {
  return *reinterpret_cast<Object *>(handle);
}

template <typename Handle>
ze_result_t giveOut(void *object, Handle *handle) {
  *handle = static_cast<Handle>(object);
  return ZE_RESULT_SUCCESS;
}

template <typename Object, typename Handle>
ze_result_t destroy(Handle handle) {
  delete &objectOf<Object>(handle);
  return ZE_RESULT_SUCCESS;
}

#endif // KYBOS_TEST_UNIT_LEVELZERO_DRIVER_DRIVER_H
