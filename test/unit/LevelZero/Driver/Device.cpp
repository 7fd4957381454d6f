// The driver, its device, its contexts and their memory.

#include "Driver.h"

#include <array>
#include <cstring>
#include <map>
#include <mutex>

const Backing &backing() {
  static const Backing found = [] {
    std::array<cl_platform_id, 16> platforms{};
    clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
    for (cl_platform_id platform : platforms) {
      cl_device_id device = nullptr;
      std::array<char, 1024> formats{};
      if (platform &&
          !clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr) &&
          !clGetDeviceInfo(device, CL_DEVICE_IL_VERSION, formats.size(),
                           formats.data(), nullptr) &&
          std::strstr(formats.data(), "SPIR-V"))
        return Backing{device, clCreateContext(nullptr, 1, &device, nullptr,
                                               nullptr, nullptr)};
    }
    return Backing();
  }();
  return found;
}

namespace {

constexpr uint64_t memorySize = uint64_t{1} << 31;
constexpr uint64_t smallMemory = 64 << 20;

struct Heap {
  std::mutex mutex;
  std::map<const char *, size_t, std::greater<>> sizes;
  size_t total = 0;
};
/// Arrays may be freed while the process exits.
Heap &heap = *new Heap;

template <typename Handle>
ze_result_t listOne(uint32_t *count, Handle *handles) {
  static char object;
  *count = 1;
  return handles ? giveOut(&object, handles) : ZE_RESULT_SUCCESS;
}

ze_result_t describe(ze_device_handle_t, ze_device_properties_t *facts) {
  require(facts->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES, "stype is set");
  *facts = {.stype = facts->stype,
            .type = ZE_DEVICE_TYPE_GPU,
            .maxMemAllocSize = memorySize / 2,
            .numThreadsPerEU = 8,
            .physicalEUSimdWidth = 8,
            .numEUsPerSubslice = 8,
            .numSubslicesPerSlice = 2,
            .numSlices = 1};
  std::strcpy(facts->name, "Level Zero test driver");
  return ZE_RESULT_SUCCESS;
}

ze_result_t describeCode(ze_device_handle_t,
                         ze_device_module_properties_t *code) {
  code->spirvVersionSupported =
      hasFault("no-spirv") ? 0 : ZE_MAKE_VERSION(1, 2);
  code->flags = hasFault("few-types") ? 0 : ZE_DEVICE_MODULE_FLAG_FP64;
  code->fp32flags = ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST |
                    ZE_DEVICE_FP_FLAG_INF_NAN | ZE_DEVICE_FP_FLAG_DENORM;
  code->maxArgumentsSize = 2048;
  return ZE_RESULT_SUCCESS;
}

ze_result_t listQueueGroups(ze_device_handle_t, uint32_t *count,
                            ze_command_queue_group_properties_t *groups) {
  *count = 2;
  if (groups) {
    groups[copyOnlyGroup].flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
    groups[computeGroup].flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY |
                                 ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
  }
  return ZE_RESULT_SUCCESS;
}

ze_result_t allocate(ze_context_handle_t, const ze_device_mem_alloc_desc_t *,
                     size_t size, size_t alignment, ze_device_handle_t,
                     void **address) {
  std::lock_guard lock(heap.mutex);
  if (heap.total + size > (hasFault("small-memory") ? smallMemory : memorySize))
    return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  *address = clSVMAlloc(backing().context, CL_MEM_READ_WRITE, size, alignment);
  if (!*address)
    return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
  heap.sizes[static_cast<char *>(*address)] = size;
  heap.total += size;
  return ZE_RESULT_SUCCESS;
}

ze_result_t release(ze_context_handle_t, void *address) {
  std::lock_guard lock(heap.mutex);
  auto entry = heap.sizes.extract(static_cast<char *>(address));
  require(!entry.empty(), "what is freed is an allocation");
  heap.total -= entry.mapped();
  clSVMFree(backing().context, address);
  return ZE_RESULT_SUCCESS;
}

} // namespace

bool isDeviceMemory(const void *start, size_t size) {
  std::lock_guard lock(heap.mutex);
  const auto *first = static_cast<const char *>(start);
  auto below = heap.sizes.lower_bound(first);
  return below != heap.sizes.end() &&
         first - below->first + size <= below->second;
}

ze_result_t zeGetGlobalProcAddrTable(ze_api_version_t,
                                     ze_global_dditable_t *table) {
  table->pfnInit = [](ze_init_flags_t) {
    return backing().device && !hasFault("no-gpu")
               ? ZE_RESULT_SUCCESS
               : ZE_RESULT_ERROR_UNINITIALIZED;
  };
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetDriverProcAddrTable(ze_api_version_t,
                                     ze_driver_dditable_t *table) {
  table->pfnGet = listOne;
  table->pfnGetProperties = [](auto, ze_driver_properties_t *properties) {
    properties->driverVersion = 0x01030007;
    return ZE_RESULT_SUCCESS;
  };
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetDeviceProcAddrTable(ze_api_version_t,
                                     ze_device_dditable_t *table) {
  table->pfnGet = [](auto, uint32_t *count, ze_device_handle_t *devices) {
    return listOne(count, devices);
  };
  table->pfnGetProperties = describe;
  table->pfnGetModuleProperties = describeCode;
  table->pfnGetCommandQueueGroupProperties = listQueueGroups;
  table->pfnGetComputeProperties = [](auto, auto *limits) {
    limits->maxTotalGroupSize = limits->maxGroupSizeX = largestWorkgroup;
    return ZE_RESULT_SUCCESS;
  };
  table->pfnGetMemoryProperties = [](auto, uint32_t *count, auto *memories) {
    *count = 1;
    if (memories)
      memories->totalSize = memorySize;
    return ZE_RESULT_SUCCESS;
  };
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetContextProcAddrTable(ze_api_version_t,
                                      ze_context_dditable_t *table) {
  table->pfnCreate = [](auto, const auto *, ze_context_handle_t *context) {
    return giveOut(new char, context);
  };
  table->pfnDestroy = destroy<char>;
  table->pfnMakeMemoryResident = [](auto, auto, void *start, size_t size) {
    require(isDeviceMemory(start, size), "resident memory is the device's");
    return ZE_RESULT_SUCCESS;
  };
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetMemProcAddrTable(ze_api_version_t, ze_mem_dditable_t *table) {
  table->pfnAllocDevice = allocate;
  table->pfnFree = release;
  return ZE_RESULT_SUCCESS;
}
