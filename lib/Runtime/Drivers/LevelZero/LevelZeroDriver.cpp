// Finds Intel's GPUs. The backend registers itself, as one from outside would,
// and runs OpenCL's SPIR-V.

#include "Drivers/LevelZero/LevelZeroContext.h"
#include "Support/Text.h"
#include "kybos/Runtime/Error.h"

#include <algorithm>
#include <bit>

using namespace kybos;
using namespace kybos::detail;
using namespace kybos::detail::level_zero;

static constinit Backend levelZero{};

static uint32_t findQueueGroup(const Api &api, ze_device_handle_t device) {
  auto groups = list("zeDeviceGetCommandQueueGroupProperties",
                     ze_command_queue_group_properties_t{
                         ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES},
                     api.zeDeviceGetCommandQueueGroupProperties, device);
  constexpr uint32_t needed = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE |
                              ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
  for (uint32_t i = 0; i < groups.size(); ++i)
    if ((groups[i].flags & needed) == needed)
      return i;
  throw DeviceError("it has no queue that both computes and copies");
}

static uint32_t findWorkgroupSize(const Api &api, ze_device_handle_t device) {
  ze_device_compute_properties_t limits{
      ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
  KYBOS_ZE_CALL(api, zeDeviceGetComputeProperties, device, &limits);
  return std::bit_floor(std::min(
      {abi::workgroupSize, limits.maxGroupSizeX, limits.maxTotalGroupSize}));
}

static uint64_t totalMemory(const Api &api, ze_device_handle_t device) {
  uint64_t total = 0;
  for (const auto &memory :
       list("zeDeviceGetMemoryProperties",
            ze_device_memory_properties_t{
                ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES},
            api.zeDeviceGetMemoryProperties, device))
    total += memory.totalSize;
  return total;
}

static std::string describeDriver(const Api &api, ze_driver_handle_t driver) {
  ze_driver_properties_t properties{ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
  KYBOS_ZE_CALL(api, zeDriverGetProperties, driver, &properties);
  // The packing of Intel's driver. The specification leaves it open.
  uint32_t version = properties.driverVersion;
  return concat("Level Zero ", version >> 24, ".", version >> 16 & 0xff, ".",
                version & 0xffff);
}

/// DeviceError with the reason, if the device cannot be used.
static GpuDescription describe(const Api &api, ze_driver_handle_t driver,
                               ze_device_handle_t handle,
                               const ze_device_properties_t &facts) {
  ze_device_module_properties_t code{
      ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES};
  KYBOS_ZE_CALL(api, zeDeviceGetModuleProperties, handle, &code);
  if (code.spirvVersionSupported == 0)
    throw DeviceError("its driver takes no SPIR-V");
  constexpr uint32_t ieee =
      ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST | ZE_DEVICE_FP_FLAG_INF_NAN;
  if ((code.fp32flags & ieee) != ieee)
    throw DeviceError("its floats lack rounding to nearest, infinities or NaN");

  bool hasF64 = code.flags & ZE_DEVICE_MODULE_FLAG_FP64;
  bool keepsSubnormals = code.fp32flags & ZE_DEVICE_FP_FLAG_DENORM;
  uint32_t units =
      facts.numSlices * facts.numSubslicesPerSlice * facts.numEUsPerSubslice;
  GpuDescription description{
      levelZero,
      {facts.name,
       DeviceType::Gpu,
       {std::string(abi::openClTarget)},
       units,
       totalMemory(api, handle),
       hasF64,
       {{"driver", describeDriver(api, driver)},
        {"preserves_f32_subnormals", keepsSubnormals ? "yes" : "no"}}}};
  FoundDevice device{api, driver, handle, findQueueGroup(api, handle),
                     findWorkgroupSize(api, handle)};
  description.open = [device] { return openContext(device); };
  description.saturatingItems = std::max<int64_t>(
      int64_t{units} * facts.numThreadsPerEU * facts.physicalEUSimdWidth,
      device.workgroupSize);
  description.maxAllocation = facts.maxMemAllocSize;
  description.maxAllocationName = "maxMemAllocSize";
  description.maxArgumentBytes = code.maxArgumentsSize;
  description.spirv = {.f64 = hasF64 ? "" : "ZE_DEVICE_MODULE_FLAG_FP64"};
  return description;
}

static Discovery discover() {
  Api api;
  ze_result_t started = api.zeInit(ZE_INIT_FLAG_GPU_ONLY);
  if (started == ZE_RESULT_ERROR_UNINITIALIZED)
    throw DeviceError("the Level Zero loader found no driver with a GPU");
  check(started, "zeInit");

  Discovery found;
  for (auto *driver :
       list("zeDriverGet", ze_driver_handle_t{}, api.zeDriverGet))
    for (auto *device :
         list("zeDeviceGet", ze_device_handle_t{}, api.zeDeviceGet, driver)) {
      ze_device_properties_t facts{.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES,
                                   .type = ZE_DEVICE_TYPE_GPU};
      try {
        KYBOS_ZE_CALL(api, zeDeviceGetProperties, device, &facts);
        // Another library may have started the loader for all kinds of device.
        if (facts.type != ZE_DEVICE_TYPE_GPU)
          throw DeviceError("it is not a GPU");
        found.devices.push_back(
            makeGpuDriver(describe(api, driver, device, facts)));
      } catch (const Error &error) {
        found.unusable.push_back({levelZero, facts.name, error.what()});
      }
    }
  return found;
}

// It comes after OpenCL, so `gpu` selects the backend that it did without it.
[[gnu::constructor]] static void registerLevelZero() {
  levelZero = registerBackend({.name = "level_zero",
                               .types = {DeviceType::Gpu},
                               .targets = {std::string(abi::openClTarget)},
                               .priority = 100},
                              discover);
}
