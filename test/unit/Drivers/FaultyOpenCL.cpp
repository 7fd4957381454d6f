// Stands before the OpenCL loader, to which it is linked, and shows the fault
// that KYBOS_TEST_FAULT names at the time of each call.

#define CL_TARGET_OPENCL_VERSION 210
#include <CL/cl.h>

#include <cstdlib>
#include <dlfcn.h>
#include <string_view>

#define REAL(name) reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name))

static bool hasFault(std::string_view name) {
  const char *fault = std::getenv("KYBOS_TEST_FAULT");
  return fault && fault == name;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t size,
                       void *value, size_t *written) {
  if ((hasFault("no-spirv") && what == CL_DEVICE_IL_VERSION) ||
      (hasFault("few-types") && what == CL_DEVICE_EXTENSIONS))
    return CL_INVALID_VALUE;
  return REAL(clGetDeviceInfo)(device, what, size, value, written);
}

cl_int clGetEventInfo(cl_event event, cl_event_info what, size_t size,
                      void *value, size_t *written) {
  cl_int status = REAL(clGetEventInfo)(event, what, size, value, written);
  if (what != CL_EVENT_COMMAND_EXECUTION_STATUS)
    return status;
  if (hasFault("command-fails"))
    *static_cast<cl_int *>(value) = CL_OUT_OF_RESOURCES;
  if (hasFault("no-memory"))
    *static_cast<cl_int *>(value) = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return status;
}
