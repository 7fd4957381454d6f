// The OpenCL functions that the driver calls, taken from the loader.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_OPENCL_OPENCLAPI_H
#define KYBOS_LIB_RUNTIME_DRIVERS_OPENCL_OPENCLAPI_H

#define CL_TARGET_OPENCL_VERSION 210
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <memory>
#include <string>

#define KYBOS_OPENCL_FUNCTIONS(X)                                              \
  X(clBuildProgram)                                                            \
  X(clCreateBuffer)                                                            \
  X(clCreateCommandQueue)                                                      \
  X(clCreateContext)                                                           \
  X(clCreateKernel)                                                            \
  X(clCreateProgramWithIL)                                                     \
  X(clEnqueueCopyBuffer)                                                       \
  X(clEnqueueFillBuffer)                                                       \
  X(clEnqueueMigrateMemObjects)                                                \
  X(clEnqueueNDRangeKernel)                                                    \
  X(clEnqueueReadBuffer)                                                       \
  X(clEnqueueWriteBuffer)                                                      \
  X(clFinish)                                                                  \
  X(clFlush)                                                                   \
  X(clGetDeviceIDs)                                                            \
  X(clGetDeviceInfo)                                                           \
  X(clGetEventInfo)                                                            \
  X(clGetExtensionFunctionAddressForPlatform)                                  \
  X(clGetKernelWorkGroupInfo)                                                  \
  X(clGetPlatformIDs)                                                          \
  X(clGetPlatformInfo)                                                         \
  X(clGetProgramBuildInfo)                                                     \
  X(clReleaseCommandQueue)                                                     \
  X(clReleaseContext)                                                          \
  X(clReleaseEvent)                                                            \
  X(clReleaseKernel)                                                           \
  X(clReleaseMemObject)                                                        \
  X(clReleaseProgram)                                                          \
  X(clSetKernelArg)

namespace kybos::detail::opencl {

struct Api {
  /// DeviceError if there is no loader.
  Api();

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member.
#define KYBOS_DECLARE(name) decltype(&::name) name;
  KYBOS_OPENCL_FUNCTIONS(KYBOS_DECLARE)
#undef KYBOS_DECLARE
};

/// Throws OutOfMemoryError or DeviceError unless `status` is CL_SUCCESS.
void check(cl_int status, std::string_view call);

template <typename Handle>
using Owned =
    std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

/// The result of a `clCreate...` function, which reports through its last
/// argument.
template <typename Handle, typename Create, typename... Arguments>
Owned<Handle> create(std::string_view call, cl_int (*release)(Handle),
                     Create function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  Handle handle = function(arguments..., &status);
  check(status, call);
  return {handle, release};
}

/// The answer of a `clGet...Info` function; empty if it has none.
template <typename Query, typename... Arguments>
std::string queryText(Query function, Arguments... arguments) {
  size_t size = 0;
  if (function(arguments..., 0, nullptr, &size) != CL_SUCCESS)
    return "";
  std::string text(size, '\0');
  if (function(arguments..., size, text.data(), nullptr) != CL_SUCCESS)
    return "";
  text.erase(text.find_last_not_of(std::string_view(" \n\0", 3)) + 1);
  return text.erase(0, text.find_first_not_of(' '));
}

template <typename Value, typename Query, typename... Arguments>
Value queryValue(Query function, Arguments... arguments) {
  Value value{};
  check(function(arguments..., sizeof(value), &value, nullptr),
        "an OpenCL query");
  return value;
}

} // namespace kybos::detail::opencl

#endif // KYBOS_LIB_RUNTIME_DRIVERS_OPENCL_OPENCLAPI_H
