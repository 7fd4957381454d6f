// Which float controls an exact kernel may request of a device.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_VULKAN_VULKANFLOATCONTROLS_H
#define KYBOS_LIB_RUNTIME_DRIVERS_VULKAN_VULKANFLOATCONTROLS_H

#include "Drivers/Vulkan/VulkanApi.h"
#include "kybos/Runtime/DeviceAbi.h"

namespace kybos::detail::vulkan {

/// A device may demand one mode for f16 and f64, or for every width, whatever
/// types a module uses. So f16 has controls too, although no kernel computes
/// in it.
inline abi::FloatControlsByWidth
chooseFloatControls(const VkPhysicalDeviceVulkan12Properties &offered) {
  abi::FloatControlsByWidth all{
      .f16 = {offered.shaderRoundingModeRTEFloat16 != 0, false,
              offered.shaderDenormPreserveFloat16 != 0},
      .f32 = {offered.shaderRoundingModeRTEFloat32 != 0,
              offered.shaderSignedZeroInfNanPreserveFloat32 != 0,
              offered.shaderDenormPreserveFloat32 != 0},
      .f64 = {offered.shaderRoundingModeRTEFloat64 != 0,
              offered.shaderSignedZeroInfNanPreserveFloat64 != 0,
              offered.shaderDenormPreserveFloat64 != 0}};
  auto tie = [&](VkShaderFloatControlsIndependence independence,
                 bool abi::FloatControls::*control) {
    bool &f16 = all.f16.*control, &f32 = all.f32.*control;
    bool &f64 = all.f64.*control;
    if (independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL)
      f16 = false;
    else if (independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY)
      f16 = f64 = f16 && f64;
    else
      f16 = f32 = f64 = f16 && f32 && f64;
  };
  tie(offered.roundingModeIndependence, &abi::FloatControls::roundsToNearest);
  tie(offered.denormBehaviorIndependence,
      &abi::FloatControls::preservesSubnormals);
  return all;
}

} // namespace kybos::detail::vulkan

#endif // KYBOS_LIB_RUNTIME_DRIVERS_VULKAN_VULKANFLOATCONTROLS_H
