#include "Drivers/Vulkan/VulkanDriver.h"

#include "Drivers/Vulkan/VulkanContext.h"
#include "Drivers/Vulkan/VulkanFloatControls.h"
#include "Drivers/Vulkan/VulkanQuirks.h"
#include "Drivers/Vulkan/VulkanStream.h"
#include "Support/Text.h"
#include "kybos/Runtime/Error.h"

#include <algorithm>
#include <thread>

using namespace kybos;
using namespace kybos::detail;
using namespace kybos::detail::vulkan;

namespace {

std::string versionText(uint32_t version) {
  return concat(VK_API_VERSION_MAJOR(version), ".",
                VK_API_VERSION_MINOR(version), ".",
                VK_API_VERSION_PATCH(version));
}

void require(bool holds, const std::string &reason) {
  if (!holds)
    throw DeviceError(reason);
}

void readFeatures(FoundDevice &device) {
  VkPhysicalDeviceVulkan11Features features11{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
  VkPhysicalDeviceVulkan12Features features12{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
      .pNext = &features11};
  VkPhysicalDeviceFeatures2 all{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
      .pNext = &features12};
  device.api->vkGetPhysicalDeviceFeatures2(device.id, &all);
  require(all.features.shaderInt64, "it lacks shaderInt64");
  require(features12.bufferDeviceAddress, "it lacks bufferDeviceAddress");
  const VkPhysicalDeviceLimits &limits = device.properties.limits;
  require(std::min(limits.maxComputeWorkGroupInvocations,
                   limits.maxComputeWorkGroupSize[0]) >= abi::workgroupSize,
          concat("it has no workgroups of ", abi::workgroupSize));
  device.hasF64 = all.features.shaderFloat64;
  device.hasInt8 = features12.shaderInt8;
  device.hasStorage8 = features12.storageBuffer8BitAccess;
  device.hasInt16 = all.features.shaderInt16;
  device.hasStorage16 = features11.storageBuffer16BitAccess;
}

/// A family without graphics leaves the display's own queue free.
void chooseQueueFamily(FoundDevice &device) {
  uint32_t count = 0;
  auto list = device.api->vkGetPhysicalDeviceQueueFamilyProperties;
  list(device.id, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  list(device.id, &count, families.data());
  auto merit = [](const VkQueueFamilyProperties &family) {
    if (!(family.queueFlags & VK_QUEUE_COMPUTE_BIT))
      return 0;
    return family.queueFlags & VK_QUEUE_GRAPHICS_BIT ? 1 : 2;
  };
  auto best = std::ranges::max_element(families, {}, merit);
  require(best != families.end() && merit(*best) > 0,
          "it has no compute queue");
  device.queueFamily = best - families.begin();
  device.queueCount = best->queueCount;
}

/// Only a device with this extension can state a limit on a buffer's size.
bool hasMaintenance4(const FoundDevice &device) {
  uint32_t count = 0;
  auto list = [&](VkExtensionProperties *into) {
    check(device.api->vkEnumerateDeviceExtensionProperties(device.id, nullptr,
                                                           &count, into),
          "vkEnumerateDeviceExtensionProperties");
  };
  list(nullptr);
  std::vector<VkExtensionProperties> extensions(count);
  list(extensions.data());
  return std::ranges::any_of(extensions, [](const VkExtensionProperties &one) {
    return std::string_view(one.extensionName) ==
           VK_KHR_MAINTENANCE_4_EXTENSION_NAME;
  });
}

uint64_t largestLocalHeap(const VkPhysicalDeviceMemoryProperties &memory) {
  uint64_t bytes = 0;
  for (VkMemoryHeap heap :
       std::span(memory.memoryHeaps, memory.memoryHeapCount))
    if (heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
      bytes = std::max(bytes, heap.size);
  return bytes;
}

DeviceType typeOf(VkPhysicalDeviceType type) {
  if (type == VK_PHYSICAL_DEVICE_TYPE_CPU)
    return DeviceType::Cpu;
  return type == VK_PHYSICAL_DEVICE_TYPE_OTHER ? DeviceType::Accelerator
                                               : DeviceType::Gpu;
}

/// Vulkan does not tell a device's size.
int64_t guessSaturatingItems(VkPhysicalDeviceType type) {
  if (type == VK_PHYSICAL_DEVICE_TYPE_CPU)
    return int64_t{std::thread::hardware_concurrency()} * abi::workgroupSize;
  return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 65536 : 8192;
}

/// DeviceError with the reason, if the device cannot be used.
GpuDescription describe(FoundDevice device) {
  const VkPhysicalDeviceProperties &basic = device.properties;
  require(basic.apiVersion >= VK_API_VERSION_1_2,
          concat("its driver has Vulkan ", versionText(basic.apiVersion),
                 ", and 1.2 is needed"));
  readFeatures(device);
  chooseQueueFamily(device);
  device.api->vkGetPhysicalDeviceMemoryProperties(device.id, &device.memory);

  VkPhysicalDeviceMaintenance4Properties buffers{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES,
      .maxBufferSize = UINT64_MAX};
  // NOLINTBEGIN(bugprone-invalid-enum-default-initialization): it is an output.
  VkPhysicalDeviceVulkan12Properties properties12{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES,
      .pNext = hasMaintenance4(device) ? &buffers : nullptr};
  // NOLINTEND(bugprone-invalid-enum-default-initialization)
  VkPhysicalDeviceVulkan11Properties properties11{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES,
      .pNext = &properties12};
  VkPhysicalDeviceProperties2 all{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
      .pNext = &properties11};
  device.api->vkGetPhysicalDeviceProperties2(device.id, &all);
  device.floatControls = chooseFloatControls(properties12);
  device.quirks = quirksOf(properties12.driverID);

  GpuDescription description{
      Backend::Vulkan,
      {.name = basic.deviceName,
       .type = typeOf(basic.deviceType),
       .targets = {std::string(abi::vulkanTarget)},
       .memoryBytes = largestLocalHeap(device.memory),
       .supportsF64 = device.hasF64,
       .details = {{"driver", concat(properties12.driverName, " ",
                                     properties12.driverInfo)},
                   {"api", "Vulkan " + versionText(basic.apiVersion)},
                   {"preserves_f32_subnormals",
                    device.floatControls.f32.preservesSubnormals ? "yes"
                                                                 : "no"}}},
      [device] { return std::make_unique<Context>(device); },
      guessSaturatingItems(basic.deviceType)};
  using Limit = std::pair<uint64_t, std::string_view>;
  std::tie(description.maxAllocation, description.maxAllocationName) =
      std::ranges::min(
          {Limit{properties11.maxMemoryAllocationSize,
                 "maxMemoryAllocationSize"},
           Limit{description.properties.memoryBytes, "the size of its memory"},
           Limit{buffers.maxBufferSize, "maxBufferSize"}},
          {}, &Limit::first);
  description.spirv = {device.hasF64 ? "" : "shaderFloat64",
                       device.hasInt8 ? "" : "shaderInt8",
                       device.hasStorage8 ? "" : "storageBuffer8BitAccess",
                       device.hasInt16 ? "" : "shaderInt16",
                       device.hasStorage16 ? "" : "storageBuffer16BitAccess"};
  description.quirks = device.quirks;
  description.maxArgumentBytes = maxArgumentBytes;
  return description;
}

/// Discrete GPUs come first.
std::vector<FoundDevice> listDevices() {
  auto api = std::make_shared<const Api>();
  uint32_t count = 0;
  VkResult result =
      api->vkEnumeratePhysicalDevices(api->instance, &count, nullptr);
  // The loader fails so if no driver has a device.
  require(result != VK_ERROR_INITIALIZATION_FAILED &&
              (result != VK_SUCCESS || count != 0),
          "the Vulkan drivers found no device");
  check(result, "vkEnumeratePhysicalDevices");
  std::vector<VkPhysicalDevice> ids(count);
  check(api->vkEnumeratePhysicalDevices(api->instance, &count, ids.data()),
        "vkEnumeratePhysicalDevices");

  std::vector<FoundDevice> devices;
  ptrdiff_t discrete = 0;
  for (VkPhysicalDevice id : std::span(ids).first(count)) {
    FoundDevice device{api, id};
    api->vkGetPhysicalDeviceProperties(id, &device.properties);
    if (device.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU)
      devices.insert(devices.begin() + discrete++, device);
    else
      devices.push_back(device);
  }
  return devices;
}

} // namespace

Discovery detail::discoverVulkanDevices() {
  Discovery found;
  for (const FoundDevice &device : listDevices()) {
    try {
      found.devices.push_back(makeGpuDriver(describe(device)));
    } catch (const DeviceError &error) {
      found.unusable.push_back(
          {Backend::Vulkan, device.properties.deviceName, error.what()});
    }
  }
  return found;
}
