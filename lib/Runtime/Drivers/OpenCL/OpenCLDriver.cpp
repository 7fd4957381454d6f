#include "Drivers/OpenCL/OpenCLDriver.h"

#include "Drivers/OpenCL/OpenCLContext.h"
#include "Support/Text.h"
#include "kybos/Runtime/Error.h"

using namespace kybos;
using namespace kybos::detail;
using namespace kybos::detail::opencl;

namespace {

class Candidate {
public:
  Candidate(const Api &api, cl_platform_id platform, cl_device_id id)
      : device{api, platform, id} {}

  std::string name() const { return text(CL_DEVICE_NAME); }

  /// DeviceError with the reason, if the device cannot be used.
  GpuDescription describe() {
    refuseIfUnfit();
    GpuDescription description{Backend::OpenCL, readProperties()};
    const DeviceProperties &properties = description.properties;
    device.isCpu = properties.type == DeviceType::Cpu;
    device.isPocl = platformName() == "Portable Computing Language";
    device.misvectorizes = device.isCpu && platformName().starts_with("Intel");
    description.open = [device = device] { return openContext(device); };
    description.saturatingItems =
        int64_t{properties.computeUnits} * (device.isCpu ? 256 : 1024);
    description.maxAllocation = value<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    description.maxAllocationName = "CL_DEVICE_MAX_MEM_ALLOC_SIZE";
    // A CPU's driver takes more than it states.
    if (!device.isCpu)
      description.maxArgumentBytes =
          value<size_t>(CL_DEVICE_MAX_PARAMETER_SIZE);
    description.allocationsWait = true;
    description.spirv = {.f64 = properties.supportsF64 ? "" : "cl_khr_fp64"};
    return description;
  }

private:
  std::string text(cl_device_info what) const {
    return queryText(device.api.clGetDeviceInfo, device.id, what);
  }
  template <typename Value>
  Value value(cl_device_info what) const {
    return queryValue<Value>(device.api.clGetDeviceInfo, device.id, what);
  }
  std::string platformName() const {
    return queryText(device.api.clGetPlatformInfo, device.platform,
                     CL_PLATFORM_NAME);
  }
  bool hasExtension(std::string_view name) const {
    return concat(" ", text(CL_DEVICE_EXTENSIONS), " ")
               .find(concat(" ", name, " ")) != std::string::npos;
  }

  /// Before OpenCL 2.1, an extension has the function.
  bool findSpirvLoader() {
    if (text(CL_DEVICE_IL_VERSION).find("SPIR-V") == std::string::npos)
      return false;
    if (text(CL_DEVICE_VERSION) >= "OpenCL 2.1")
      return true;
    Api &api = device.api;
    api.clCreateProgramWithIL =
        reinterpret_cast<decltype(api.clCreateProgramWithIL)>(
            api.clGetExtensionFunctionAddressForPlatform(
                device.platform, "clCreateProgramWithILKHR"));
    return api.clCreateProgramWithIL != nullptr;
  }

  void refuseIfUnfit() {
    auto require = [](bool holds, const std::string &reason) {
      if (!holds)
        throw DeviceError(reason);
    };
    require(findSpirvLoader(),
            concat("its driver, ", platformName(), " ", text(CL_DRIVER_VERSION),
                   ", takes no SPIR-V"));
    require(value<cl_bool>(CL_DEVICE_AVAILABLE), "it is not available");
    require(value<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE),
            "its driver has no compiler");
    require(value<cl_uint>(CL_DEVICE_ADDRESS_BITS) == 64,
            "it has no 64-bit addresses");
    require(value<cl_bool>(CL_DEVICE_ENDIAN_LITTLE), "it is big-endian");
    require(text(CL_DEVICE_PROFILE) == "FULL_PROFILE" ||
                hasExtension("cles_khr_int64"),
            "it has no 64-bit integers");
    cl_device_fp_config ieee = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
    require((value<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG) & ieee) ==
                ieee,
            "its floats lack rounding to nearest, infinities or NaN");
  }

  DeviceProperties readProperties() const {
    auto type = value<cl_device_type>(CL_DEVICE_TYPE);
    bool keepsSubnormals =
        value<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_DENORM;
    return {name(),
            type & CL_DEVICE_TYPE_GPU   ? DeviceType::Gpu
            : type & CL_DEVICE_TYPE_CPU ? DeviceType::Cpu
                                        : DeviceType::Accelerator,
            {std::string(abi::openClTarget)},
            value<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS),
            value<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE),
            hasExtension("cl_khr_fp64"),
            {{"driver", concat(platformName(), " ", text(CL_DRIVER_VERSION))},
             {"api", text(CL_DEVICE_VERSION)},
             {"vendor", text(CL_DEVICE_VENDOR)},
             {"preserves_f32_subnormals", keepsSubnormals ? "yes" : "no"}}};
  }

  FoundDevice device;
};

std::vector<cl_platform_id> listPlatforms(const Api &api) {
  cl_uint count = 0;
  cl_int status = api.clGetPlatformIDs(0, nullptr, &count);
  if (status != CL_PLATFORM_NOT_FOUND_KHR)
    check(status, "clGetPlatformIDs");
  if (status != CL_SUCCESS || count == 0)
    throw DeviceError("the OpenCL loader found no driver");
  std::vector<cl_platform_id> platforms(count);
  check(api.clGetPlatformIDs(count, platforms.data(), nullptr),
        "clGetPlatformIDs");
  return platforms;
}

std::vector<cl_device_id> listDevices(const Api &api, cl_platform_id platform) {
  cl_uint count = 0;
  cl_int status =
      api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (status == CL_DEVICE_NOT_FOUND)
    throw DeviceError("this platform has no device");
  check(status, "clGetDeviceIDs");
  std::vector<cl_device_id> ids(count);
  check(api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(),
                           nullptr),
        "clGetDeviceIDs");
  return ids;
}

} // namespace

Discovery detail::discoverOpenCLDevices() {
  Api api;
  Discovery found;
  auto unlessUnusable = [&](const std::string &name, auto add) {
    try {
      add();
    } catch (const Error &error) {
      found.unusable.push_back({Backend::OpenCL, name, error.what()});
    }
  };
  for (cl_platform_id platform : listPlatforms(api))
    unlessUnusable(
        queryText(api.clGetPlatformInfo, platform, CL_PLATFORM_NAME), [&] {
          for (cl_device_id id : listDevices(api, platform)) {
            Candidate candidate(api, platform, id);
            unlessUnusable(candidate.name(), [&] {
              found.devices.push_back(makeGpuDriver(candidate.describe()));
            });
          }
        });
  return found;
}
