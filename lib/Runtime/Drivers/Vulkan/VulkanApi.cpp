#include "Drivers/Vulkan/VulkanApi.h"

#include "Support/Text.h"
#include "System/VendorLibrary.h"
#include "kybos/Runtime/Error.h"

namespace kybos::detail::vulkan {

Api::Api() {
  VendorLibrary library("libvulkan.so.1", "KYBOS_VULKAN_LIBRARY");
  PFN_vkGetInstanceProcAddr getAddress = nullptr;
  library.require(getAddress, "vkGetInstanceProcAddr");
  auto load = [&]<typename Function>(Function &function, const char *name) {
    function = reinterpret_cast<Function>(getAddress(instance, name));
    if (!function)
      throw DeviceError(
          concat("the Vulkan loader is too old: it has no ", name));
  };

  PFN_vkCreateInstance createInstance = nullptr;
  load(createInstance, "vkCreateInstance");
  VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                .pEngineName = "Kybos",
                                .apiVersion = VK_API_VERSION_1_2};
  VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                            .pApplicationInfo = &application};
  VkResult result = createInstance(&info, nullptr, &instance);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
    throw DeviceError("the Vulkan loader found no driver");
  check(result, "vkCreateInstance");

#define KYBOS_LOAD(name) load(name, #name);
  KYBOS_VULKAN_FUNCTIONS(KYBOS_LOAD)
#undef KYBOS_LOAD
}

static std::string nameOf(VkResult result) {
#define KYBOS_NAME(constant)                                                   \
  case constant:                                                               \
    return #constant;
  switch (result) {
    KYBOS_NAME(VK_ERROR_DEVICE_LOST)
    KYBOS_NAME(VK_ERROR_FEATURE_NOT_PRESENT)
    KYBOS_NAME(VK_ERROR_INITIALIZATION_FAILED)
    KYBOS_NAME(VK_ERROR_LAYER_NOT_PRESENT)
    KYBOS_NAME(VK_ERROR_MEMORY_MAP_FAILED)
    KYBOS_NAME(VK_ERROR_OUT_OF_DEVICE_MEMORY)
    KYBOS_NAME(VK_ERROR_OUT_OF_HOST_MEMORY)
    KYBOS_NAME(VK_ERROR_TOO_MANY_OBJECTS)
    KYBOS_NAME(VK_ERROR_UNKNOWN)
  default:
    return concat("Vulkan error ", static_cast<int>(result));
  }
#undef KYBOS_NAME
}

void check(VkResult result, std::string_view call) {
  if (result >= VK_SUCCESS)
    return;
  std::string message = concat(call, " failed with ", nameOf(result));
  if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY ||
      result == VK_ERROR_OUT_OF_HOST_MEMORY ||
      result == VK_ERROR_TOO_MANY_OBJECTS)
    throw OutOfMemoryError(message);
  throw DeviceError(message);
}

} // namespace kybos::detail::vulkan
