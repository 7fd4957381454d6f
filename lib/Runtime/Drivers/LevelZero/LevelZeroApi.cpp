#include "Drivers/LevelZero/LevelZeroApi.h"

#include "Support/Text.h"
#include "System/VendorLibrary.h"
#include "kybos/Runtime/Error.h"

namespace kybos::detail::level_zero {

Api::Api() {
  VendorLibrary library("libze_loader.so.1", "KYBOS_LEVEL_ZERO_LIBRARY");
#define KYBOS_LOAD(name) library.require(name, #name);
  KYBOS_LEVEL_ZERO_FUNCTIONS(KYBOS_LOAD)
#undef KYBOS_LOAD
}

static std::string nameOf(ze_result_t result) {
#define KYBOS_NAME(constant)                                                   \
  case constant:                                                               \
    return #constant;
  switch (result) {
    KYBOS_NAME(ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE)
    KYBOS_NAME(ZE_RESULT_ERROR_DEVICE_LOST)
    KYBOS_NAME(ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET)
    KYBOS_NAME(ZE_RESULT_ERROR_INSUFFICIENT_PERMISSIONS)
    KYBOS_NAME(ZE_RESULT_ERROR_INVALID_ARGUMENT)
    KYBOS_NAME(ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION)
    KYBOS_NAME(ZE_RESULT_ERROR_INVALID_KERNEL_NAME)
    KYBOS_NAME(ZE_RESULT_ERROR_INVALID_NULL_HANDLE)
    KYBOS_NAME(ZE_RESULT_ERROR_INVALID_NULL_POINTER)
    KYBOS_NAME(ZE_RESULT_ERROR_MODULE_LINK_FAILURE)
    KYBOS_NAME(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY)
    KYBOS_NAME(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY)
    KYBOS_NAME(ZE_RESULT_ERROR_UNINITIALIZED)
    KYBOS_NAME(ZE_RESULT_ERROR_UNKNOWN)
    KYBOS_NAME(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE)
    KYBOS_NAME(ZE_RESULT_ERROR_UNSUPPORTED_SIZE)
  default:
    return concat("Level Zero error ", static_cast<uint32_t>(result));
  }
#undef KYBOS_NAME
}

void check(ze_result_t result, std::string_view call) {
  if (result == ZE_RESULT_SUCCESS)
    return;
  std::string message = concat(call, " failed with ", nameOf(result));
  if (result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY ||
      result == ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY)
    throw OutOfMemoryError(message);
  throw DeviceError(message);
}

} // namespace kybos::detail::level_zero
