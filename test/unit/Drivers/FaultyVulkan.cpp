// Stands before the Vulkan loader, and shows the fault that KYBOS_TEST_FAULT
// names at the time of each call.

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <cstdlib>
#include <dlfcn.h>
#include <map>
#include <string_view>

namespace {

bool hasFault(std::string_view name) {
  const char *fault = std::getenv("KYBOS_TEST_FAULT");
  return fault && fault == name;
}

PFN_vkAllocateMemory realAllocate;
PFN_vkFreeMemory realFree;
PFN_vkWaitForFences realWait;
PFN_vkGetPhysicalDeviceFeatures2 realFeatures;
PFN_vkGetPhysicalDeviceProperties realProperties;
PFN_vkGetPhysicalDeviceProperties2 realMoreProperties;
PFN_vkQueueSubmit realSubmit;
PFN_vkCreatePipelineCache realCreateCache;
PFN_vkGetPipelineCacheData realCacheData;

constexpr VkDeviceSize smallMemory = 64 << 20;
std::map<VkDeviceMemory, VkDeviceSize> allocations;

VkResult allocate(VkDevice device, const VkMemoryAllocateInfo *info,
                  const VkAllocationCallbacks *callbacks,
                  VkDeviceMemory *memory) {
  VkDeviceSize total = info->allocationSize;
  for (auto [other, size] : allocations)
    total += size;
  if (hasFault("small-memory") && total > smallMemory)
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  VkResult result = realAllocate(device, info, callbacks, memory);
  if (result == VK_SUCCESS)
    allocations[*memory] = info->allocationSize;
  return result;
}

void release(VkDevice device, VkDeviceMemory memory,
             const VkAllocationCallbacks *callbacks) {
  allocations.erase(memory);
  realFree(device, memory, callbacks);
}

/// Submissions that no wait has seen end.
int inFlight = 0, mostInFlight = 0;

VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *all,
                VkFence fence) {
  mostInFlight = std::max(mostInFlight, ++inFlight);
  return realSubmit(queue, count, all, fence);
}

VkResult await(VkDevice device, uint32_t count, const VkFence *fences,
               VkBool32 all, uint64_t timeout) {
  VkResult result = realWait(device, count, fences, all, timeout);
  inFlight -= result == VK_SUCCESS;
  return hasFault("lost") ? VK_ERROR_DEVICE_LOST : result;
}

void getFeatures(VkPhysicalDevice device, VkPhysicalDeviceFeatures2 *all) {
  realFeatures(device, all);
  if (hasFault("no-int64"))
    all->features.shaderInt64 = false;
  if (hasFault("few-types")) {
    all->features.shaderFloat64 = false;
    all->features.shaderInt16 = false;
    static_cast<VkPhysicalDeviceVulkan12Features *>(all->pNext)
        ->storageBuffer8BitAccess = false;
  }
}

void getProperties(VkPhysicalDevice device,
                   VkPhysicalDeviceProperties *properties) {
  realProperties(device, properties);
  if (hasFault("old"))
    properties->apiVersion = VK_API_VERSION_1_1;
  if (hasFault("gpu"))
    properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
}

void getMoreProperties(VkPhysicalDevice device,
                       VkPhysicalDeviceProperties2 *all) {
  realMoreProperties(device, all);
  for (auto *part = static_cast<VkBaseOutStructure *>(all->pNext); part;
       part = part->pNext)
    if (hasFault("small-buffers") &&
        part->sType ==
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES)
      reinterpret_cast<VkPhysicalDeviceMaintenance4Properties *>(part)
          ->maxBufferSize = 8 << 20;
}

// Lavapipe keeps nothing in a pipeline cache, so these two pretend to.
constexpr std::string_view cached =
    "machine code that took a long time to make";

VkResult getCacheData(VkDevice, VkPipelineCache, size_t *size, void *data) {
  *size = cached.size();
  if (data)
    cached.copy(static_cast<char *>(data), cached.size());
  return VK_SUCCESS;
}

VkResult createCache(VkDevice device, const VkPipelineCacheCreateInfo *info,
                     const VkAllocationCallbacks *callbacks,
                     VkPipelineCache *cache) {
  std::string_view given(static_cast<const char *>(info->pInitialData),
                         info->initialDataSize);
  if (hasFault("cannot-compile") && given != cached)
    return VK_ERROR_UNKNOWN;
  VkPipelineCacheCreateInfo empty{.sType = info->sType};
  return realCreateCache(device, &empty, callbacks, cache);
}

} // namespace

extern "C" int countMostInFlight() { return mostInFlight; }

extern "C" PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance,
                                                    const char *name) {
  static auto getReal = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
      dlsym(dlopen("libvulkan.so.1", RTLD_NOW), "vkGetInstanceProcAddr"));
  PFN_vkVoidFunction function = getReal(instance, name);
  auto replace = [&]<typename Function>(std::string_view wanted, Function &real,
                                        Function replacement) {
    if (name != wanted)
      return;
    real = reinterpret_cast<Function>(function);
    function = reinterpret_cast<PFN_vkVoidFunction>(replacement);
  };
  replace("vkAllocateMemory", realAllocate, allocate);
  replace("vkFreeMemory", realFree, release);
  replace("vkWaitForFences", realWait, await);
  replace("vkGetPhysicalDeviceFeatures2", realFeatures, getFeatures);
  replace("vkGetPhysicalDeviceProperties", realProperties, getProperties);
  replace("vkGetPhysicalDeviceProperties2", realMoreProperties,
          getMoreProperties);
  replace("vkQueueSubmit", realSubmit, submit);
  replace("vkCreatePipelineCache", realCreateCache, createCache);
  replace("vkGetPipelineCacheData", realCacheData, getCacheData);
  return function;
}
