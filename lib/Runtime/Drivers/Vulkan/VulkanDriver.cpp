#include "Drivers/Vulkan/VulkanDriver.h"

#include "Drivers/Vulkan/VulkanContext.h"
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

void readFloatControls(FoundDevice &device,
                       const VkPhysicalDeviceVulkan12Properties &offered) {
  device.f32Controls = {offered.shaderRoundingModeRTEFloat32 != 0,
                        offered.shaderSignedZeroInfNanPreserveFloat32 != 0,
                        offered.shaderDenormPreserveFloat32 != 0};
  if (!device.hasF64)
    return;
  device.f64Controls = {offered.shaderRoundingModeRTEFloat64 != 0,
                        offered.shaderSignedZeroInfNanPreserveFloat64 != 0,
                        offered.shaderDenormPreserveFloat64 != 0};
  auto unify = [&](VkShaderFloatControlsIndependence independence,
                   bool abi::FloatControls::*control) {
    bool &f32 = device.f32Controls.*control, &f64 = device.f64Controls.*control;
    if (independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE)
      f32 = f64 = f32 && f64;
  };
  unify(offered.roundingModeIndependence, &abi::FloatControls::roundsToNearest);
  unify(offered.denormBehaviorIndependence,
        &abi::FloatControls::preservesSubnormals);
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

  // NOLINTBEGIN(bugprone-invalid-enum-default-initialization): it is an output.
  VkPhysicalDeviceVulkan12Properties properties12{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
  // NOLINTEND(bugprone-invalid-enum-default-initialization)
  VkPhysicalDeviceVulkan11Properties properties11{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES,
      .pNext = &properties12};
  VkPhysicalDeviceProperties2 all{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
      .pNext = &properties11};
  device.api->vkGetPhysicalDeviceProperties2(device.id, &all);
  readFloatControls(device, properties12);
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
                    device.f32Controls.preservesSubnormals ? "yes" : "no"}}},
      [device] { return std::make_unique<Context>(device); },
      guessSaturatingItems(basic.deviceType)};
  description.maxAllocation = properties11.maxMemoryAllocationSize;
  description.maxAllocationName = "maxMemoryAllocationSize";
  if (description.properties.memoryBytes < description.maxAllocation) {
    description.maxAllocation = description.properties.memoryBytes;
    description.maxAllocationName = "the size of its memory";
  }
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
