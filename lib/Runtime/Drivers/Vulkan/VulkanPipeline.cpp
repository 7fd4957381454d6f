#include "Drivers/Vulkan/VulkanPipeline.h"

#include "Support/Text.h"
#include "kybos/Runtime/Cache.h"

namespace kybos::detail::vulkan {
namespace {

template <typename T, size_t Extent>
std::string_view asText(std::span<T, Extent> values) {
  return {reinterpret_cast<const char *>(values.data()), values.size_bytes()};
}

/// What the driver compiled for one entry, kept on disk. As an artifact it has
/// a checksum, which matters because drivers trust this data.
class PipelineCache {
public:
  PipelineCache(Context &context, std::span<const uint32_t> words,
                std::string_view name)
      : context(context), entry({kind, describeDriver(context.found.properties),
                                 asText(words), name}) {
    std::optional<Artifact> stored = entry.load();
    if (stored && stored->main && !stored->main->codes.empty())
      data = std::move(stored->main->codes.front().image);
    cache = context.create(
        "vkCreatePipelineCache", context.api.vkCreatePipelineCache,
        context.api.vkDestroyPipelineCache,
        VkPipelineCacheCreateInfo{
            .sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
            .initialDataSize = data.size(),
            .pInitialData = data.data()});
  }

  VkPipelineCache get() const { return cache.get(); }

  void storeIfNew() {
    auto fetch = [&](size_t &size, void *into) {
      return context.api.vkGetPipelineCacheData(context.device(), get(), &size,
                                                into) == VK_SUCCESS;
    };
    size_t size = 0;
    // A driver that keeps nothing here gives just a header.
    if (!fetch(size, nullptr) ||
        size <= std::max(data.size(), sizeof(VkPipelineCacheHeaderVersionOne)))
      return;
    data.resize(size);
    if (!fetch(size, data.data()))
      return;
    data.resize(size);
    entry.store({{}, CompiledFunction{{}, {{std::string(kind), data}}}});
  }

private:
  static constexpr std::string_view kind = "vulkan-pipeline";

  static std::string describeDriver(const VkPhysicalDeviceProperties &device) {
    return concat(device.vendorID, " ", device.deviceID, " ",
                  device.driverVersion, " ",
                  asText(std::span(device.pipelineCacheUUID)));
  }

  Context &context;
  CacheEntry entry;
  std::vector<std::byte> data;
  Owned<VkPipelineCache> cache;
};

class Module final : public GpuModule {
public:
  Module(Context &context, std::vector<uint32_t> spirv)
      : context(context), words(std::move(spirv)),
        shader(context.create(
            "vkCreateShaderModule", context.api.vkCreateShaderModule,
            context.api.vkDestroyShaderModule,
            VkShaderModuleCreateInfo{
                .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                .codeSize = std::span(words).size_bytes(),
                .pCode = words.data()})) {}

  std::unique_ptr<GpuEntry> makeEntry(const std::string &name) override {
    PipelineCache cache(context, words, name);
    VkBool32 takesDetours = context.found.quirks.needsDetours;
    VkSpecializationMapEntry constant{abi::detoursConstant, 0,
                                      sizeof(takesDetours)};
    VkSpecializationInfo constants{1, &constant, sizeof(takesDetours),
                                   &takesDetours};
    auto createOne = [&](VkDevice device,
                         const VkComputePipelineCreateInfo *info,
                         const VkAllocationCallbacks *allocator,
                         VkPipeline *pipeline) {
      return context.api.vkCreateComputePipelines(device, cache.get(), 1, info,
                                                  allocator, pipeline);
    };
    auto pipeline = std::make_unique<Pipeline>(context.create(
        "vkCreateComputePipelines", createOne, context.api.vkDestroyPipeline,
        VkComputePipelineCreateInfo{
            .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
            .stage = {.sType =
                          VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                      .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                      .module = shader.get(),
                      .pName = name.c_str(),
                      .pSpecializationInfo = &constants},
            .layout = context.layout()}));
    cache.storeIfNew();
    return pipeline;
  }

private:
  Context &context;
  std::vector<uint32_t> words;
  Owned<VkShaderModule> shader;
};

} // namespace

std::unique_ptr<GpuModule> loadModule(Context &context, const Code &code,
                                      Precision precision) {
  abi::FloatControlsByWidth controls;
  if (precision == Precision::Exact)
    controls = context.found.floatControls;
  return std::make_unique<Module>(context,
                                  abi::withFloatControls(code, controls));
}

} // namespace kybos::detail::vulkan
