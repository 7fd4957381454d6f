// Modules, their logs and their kernels.

#include "Driver.h"

#include <cstring>
#include <string>

static ze_result_t createModule(ze_context_handle_t, ze_device_handle_t,
                                const ze_module_desc_t *source,
                                ze_module_handle_t *module,
                                ze_module_build_log_handle_t *log) {
  require(source->format == ZE_MODULE_FORMAT_IL_SPIRV, "a module is SPIR-V");
  bool fails = hasFault("cannot-compile");
  if (log)
    giveOut(new std::string(fails ? "error: no such instruction" : ""), log);
  if (fails)
    return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
  cl_int status = CL_SUCCESS;
  cl_program program = clCreateProgramWithIL(
      backing().context, source->pInputModule, source->inputSize, &status);
  succeed(status);
  succeed(clBuildProgram(program, 1, &backing().device, source->pBuildFlags,
                         nullptr, nullptr));
  return giveOut(program, module);
}

static ze_result_t createKernel(ze_module_handle_t module,
                                const ze_kernel_desc_t *which,
                                ze_kernel_handle_t *kernel) {
  cl_kernel compiled = clCreateKernel(reinterpret_cast<cl_program>(module),
                                      which->pKernelName, nullptr);
  if (!compiled)
    return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
  cl_uint count = 0;
  succeed(clGetKernelInfo(compiled, CL_KERNEL_NUM_ARGS, sizeof(count), &count,
                          nullptr));
  return giveOut(new Kernel{compiled, 0, std::vector<uint64_t>(count)}, kernel);
}

static ze_result_t setArgument(ze_kernel_handle_t kernel, uint32_t index,
                               size_t size, const void *value) {
  std::vector<uint64_t> &arguments = objectOf<Kernel>(kernel).arguments;
  if (index >= arguments.size())
    return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX;
  require(size == sizeof(uint64_t), "an argument is one word");
  std::memcpy(&arguments[index], value, size);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetModuleProcAddrTable(ze_api_version_t,
                                     ze_module_dditable_t *table) {
  table->pfnCreate = createModule;
  table->pfnDestroy = [](ze_module_handle_t module) {
    succeed(clReleaseProgram(reinterpret_cast<cl_program>(module)));
    return ZE_RESULT_SUCCESS;
  };
  return ZE_RESULT_SUCCESS;
}

ze_result_t
zeGetModuleBuildLogProcAddrTable(ze_api_version_t,
                                 ze_module_build_log_dditable_t *table) {
  table->pfnDestroy = destroy<std::string>;
  table->pfnGetString = [](auto log, size_t *size, char *into) {
    const auto &text = objectOf<std::string>(log);
    if (into)
      std::snprintf(into, *size, "%s", text.c_str());
    *size = text.size() + 1;
    return ZE_RESULT_SUCCESS;
  };
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetKernelProcAddrTable(ze_api_version_t,
                                     ze_kernel_dditable_t *table) {
  table->pfnCreate = createKernel;
  table->pfnSetArgumentValue = setArgument;
  table->pfnDestroy = [](ze_kernel_handle_t kernel) {
    succeed(clReleaseKernel(objectOf<Kernel>(kernel).compiled));
    return destroy<Kernel>(kernel);
  };
  table->pfnSetGroupSize = [](auto kernel, uint32_t x, uint32_t y, uint32_t z) {
    if (x > largestWorkgroup || y != 1 || z != 1)
      return ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
    objectOf<Kernel>(kernel).workgroupSize = x;
    return ZE_RESULT_SUCCESS;
  };
  return ZE_RESULT_SUCCESS;
}
