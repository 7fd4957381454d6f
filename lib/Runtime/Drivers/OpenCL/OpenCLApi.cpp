#include "Drivers/OpenCL/OpenCLApi.h"

#include "Support/Text.h"
#include "System/VendorLibrary.h"
#include "kybos/Runtime/Error.h"

namespace kybos::detail::opencl {

Api::Api() {
  VendorLibrary library("libOpenCL.so.1", "KYBOS_OPENCL_LIBRARY");
#define KYBOS_LOAD(name) library.require(name, #name);
  KYBOS_OPENCL_FUNCTIONS(KYBOS_LOAD)
#undef KYBOS_LOAD
}

static std::string nameOf(cl_int status) {
#define KYBOS_NAME(constant)                                                   \
  case constant:                                                               \
    return #constant;
  switch (status) {
    KYBOS_NAME(CL_BUILD_PROGRAM_FAILURE)
    KYBOS_NAME(CL_COMPILER_NOT_AVAILABLE)
    KYBOS_NAME(CL_DEVICE_NOT_AVAILABLE)
    KYBOS_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    KYBOS_NAME(CL_INVALID_ARG_INDEX)
    KYBOS_NAME(CL_INVALID_ARG_SIZE)
    KYBOS_NAME(CL_INVALID_BUFFER_SIZE)
    KYBOS_NAME(CL_INVALID_COMMAND_QUEUE)
    KYBOS_NAME(CL_INVALID_KERNEL_ARGS)
    KYBOS_NAME(CL_INVALID_KERNEL_NAME)
    KYBOS_NAME(CL_INVALID_OPERATION)
    KYBOS_NAME(CL_INVALID_VALUE)
    KYBOS_NAME(CL_INVALID_WORK_GROUP_SIZE)
    KYBOS_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE)
    KYBOS_NAME(CL_OUT_OF_HOST_MEMORY)
    KYBOS_NAME(CL_OUT_OF_RESOURCES)
  default:
    return concat("OpenCL error ", status);
  }
#undef KYBOS_NAME
}

void check(cl_int status, std::string_view call) {
  if (status == CL_SUCCESS)
    return;
  std::string message = concat(call, " failed with ", nameOf(status));
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
      status == CL_OUT_OF_HOST_MEMORY)
    throw OutOfMemoryError(message);
  throw DeviceError(message);
}

} // namespace kybos::detail::opencl
