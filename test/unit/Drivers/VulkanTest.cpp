#include "Drivers/Devices.h"
#include "Drivers/Vulkan/VulkanFloatControls.h"
#include "kybos/Jit/Matmul.h"

#include <dlfcn.h>
#include <filesystem>

using namespace kybos;
using namespace kybos::test;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

class Vulkan : public testing::Test {
protected:
  void SetUp() override { REQUIRE_BACKEND("vulkan"); }
};

void withFault(const char *fault, const std::function<void()> &check) {
  inFreshProcess({{"KYBOS_VULKAN_LIBRARY", KYBOS_FAULTY_VULKAN},
                  {"KYBOS_TEST_FAULT", fault},
                  {"KYBOS_VISIBLE_DEVICES", "vulkan,native"},
                  {"KYBOS_DEVICE", "vulkan"}},
                 check);
}

template <typename Handle>
Handle handleOf(const NativeHandles &handles, const std::string &name) {
  return std::bit_cast<Handle>(handles.at(name));
}

void useEveryCommand() {
  std::vector<int32_t> values = sequence<int32_t>(1'500'000);
  Array large = Array::from(values);
  EXPECT_TRUE(large.copy().toVector<int32_t>() == values);
  Array small = Array::zeros({2, 3}, DType::I32);
  kernel("increment").launch(3, {small.select(0, 1)});
  EXPECT_THAT(kernel("add_rows").map(3, {small, small})[0].toVector<int32_t>(),
              ElementsAre(2, 2, 2));
  EXPECT_EQ(kernel("half").mean(5001)[0].value(), 1250);
  EXPECT_EQ(kernel("low_byte").sum(256)[0].toInteger(), -128);
  EXPECT_EQ(openProgram(KYBOS_TEST_KERNELS).kernel("normal").mean(9)[0].count(),
            9);
  EXPECT_THROW(kernel("fail_from").sum(9, {3}), LaunchError);
  for (DType dtype : {DType::U8, DType::I16, DType::F32, DType::I64})
    Array::zeros({5, 3}, dtype).swapAxes(0, 1).copy().wait();
  Array square = Array::zeros({20, 20}, DType::F64);
  matmul(square, square).wait();
  // More than the pool keeps, so that some are destroyed.
  std::vector<Array> many;
  for (int i = 0; i < 300; ++i)
    many.push_back(Array::empty({1}, DType::U8));
}

void createAnEmptyBuffer() {
  NativeHandles handles = Device("vulkan").driver().nativeHandles();
  auto getAddress = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
      dlsym(dlopen("libvulkan.so.1", RTLD_NOW), "vkGetInstanceProcAddr"));
  auto create = reinterpret_cast<PFN_vkCreateBuffer>(
      getAddress(handleOf<VkInstance>(handles, "instance"), "vkCreateBuffer"));
  VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                          .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT};
  VkBuffer buffer = VK_NULL_HANDLE;
  create(handleOf<VkDevice>(handles, "device"), &info, nullptr, &buffer);
}

std::string outputOf(void (*work)()) {
  testing::internal::CaptureStdout();
  work();
  return testing::internal::GetCapturedStdout();
}

} // namespace

TEST_F(Vulkan, IsCleanUnderTheValidationLayers) {
  if (!isRequired("vulkan"))
    GTEST_SKIP() << "needs the validation layers, which ./dev test installs";
  inFreshProcess({{"VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"},
                  {"VK_LAYER_SETTINGS_PATH", KYBOS_LAYER_SETTINGS},
                  {"KYBOS_DEVICE", "vulkan"}},
                 [] {
                   EXPECT_EQ(outputOf(useEveryCommand), "");
                   // The layers are listening.
                   EXPECT_THAT(outputOf(createAnEmptyBuffer),
                               HasSubstr("VUID-VkBufferCreateInfo-size"));
                 });
}

TEST_F(Vulkan, ALostDeviceIsAnErrorFromThenOn) {
  withFault("", [] {
    Array array = Array::from<int32_t>({1, 2});
    kernel("increment").launch(2, {array}).wait();
    setenv("KYBOS_TEST_FAULT", "lost", 1);
    EXPECT_ERROR(kernel("increment").launch(2, {array}).wait(), DeviceError,
                 "was lost");
    unsetenv("KYBOS_TEST_FAULT");
    EXPECT_ERROR(array.toVector<int32_t>(), DeviceError, "was lost");
    EXPECT_ERROR(kernel("iota").sum(3), DeviceError, "was lost");
    EXPECT_EQ(kernel("iota").sum(3, {}, {.on = "native"})[0].toInteger(), 3);
  });
}

TEST_F(Vulkan, EmptiesThePoolBeforeItRunsOutOfMemory) {
  withFault("small-memory", [] {
    // Together these are far more than the 64 MiB.
    for (int64_t mebibytes : {30, 20, 40, 25, 45})
      EXPECT_NO_THROW(Array::zeros({mebibytes << 20}, DType::U8));
    Array held = Array::zeros({40 << 20}, DType::U8);
    EXPECT_ERROR(kernel("iota").map(5 << 20), OutOfMemoryError,
                 "cannot allocate 41943040 bytes on the vulkan device");
    EXPECT_EQ(kernel("iota").sum(100)[0].toInteger(), 4950);
    EXPECT_NO_THROW(getCurrentQueue().wait());
  });
}

TEST_F(Vulkan, ObeysTheLimitOnABuffer) {
  withFault("small-buffers", [] {
    EXPECT_NO_THROW(Array::empty({8 << 20}, DType::U8));
    EXPECT_ERROR(Array::empty({(8 << 20) + 1}, DType::U8), OutOfMemoryError,
                 "is 8388608 bytes (maxBufferSize)");
  });
}

TEST_F(Vulkan, FillsOneStagingHalfWhileItSendsTheOther) {
  withFault("", [] {
    std::vector<int32_t> values = sequence<int32_t>(3 << 20);
    EXPECT_TRUE(Array::from(values).toVector<int32_t>() == values);
    auto mostInFlight = reinterpret_cast<int (*)()>(
        dlsym(dlopen(KYBOS_FAULTY_VULKAN, RTLD_NOW), "countMostInFlight"));
    EXPECT_EQ(mostInFlight(), 2);
  });
}

TEST(VulkanFloatControls, AreEqualWhereTheDeviceTiesThem) {
  auto preserved = [](VkShaderFloatControlsIndependence independence, bool f16,
                      bool f32, bool f64) {
    kybos::abi::FloatControlsByWidth chosen =
        detail::vulkan::chooseFloatControls(
            {.driverID = VK_DRIVER_ID_MESA_RADV,
             .denormBehaviorIndependence = independence,
             .shaderDenormPreserveFloat16 = f16,
             .shaderDenormPreserveFloat32 = f32,
             .shaderDenormPreserveFloat64 = f64});
    return std::vector{chosen.f16.preservesSubnormals,
                       chosen.f32.preservesSubnormals,
                       chosen.f64.preservesSubnormals};
  };
  constexpr auto all = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL;
  constexpr auto some = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY;
  constexpr auto none = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
  EXPECT_THAT(preserved(all, true, false, true), ElementsAre(0, 0, 1));
  EXPECT_THAT(preserved(some, true, false, true), ElementsAre(1, 0, 1));
  EXPECT_THAT(preserved(some, false, true, true), ElementsAre(0, 1, 0));
  EXPECT_THAT(preserved(none, true, true, true), ElementsAre(1, 1, 1));
  EXPECT_THAT(preserved(none, false, true, true), ElementsAre(0, 0, 0));
}

TEST_F(Vulkan, RefusesMissingFeaturesByName) {
  withFault("few-types", [] {
    EXPECT_FALSE(Device("vulkan").properties().supportsF64);
    EXPECT_ERROR(kernel("half").map(1), DeviceError, "`half` uses f64, but ");
    EXPECT_ERROR(kernel("half").sum(1), DeviceError, "lacks shaderFloat64");
    EXPECT_ERROR(kernel("low_byte").map(1), DeviceError,
                 "lacks storageBuffer8BitAccess");
    EXPECT_ERROR(kernel("low_short").map(1), DeviceError, "lacks shaderInt16");
    // Without a kernel for bytes, their strided copy goes through the host.
    Array bytes = Array::from<uint8_t>({1, 2, 3}).slice(0, {}, {}, -1).copy();
    EXPECT_THAT(bytes.toVector<uint8_t>(), ElementsAre(3, 2, 1));
    LaunchOptions native{Generator(3), "native"};
    EXPECT_EQ(kernel("normal").mean(1000, {}, {Generator(3)}),
              kernel("normal").mean(1000, {}, native));
  });
}

TEST_F(Vulkan, ListsWhyADeviceIsUnfit) {
  withFault("old", [] {
    EXPECT_ERROR(Device("vulkan").name(), DeviceError,
                 ": its driver has Vulkan 1.1.0, and 1.2 is needed");
  });
  withFault("no-int64", [] {
    EXPECT_THAT(devices("vulkan"), testing::IsEmpty());
    EXPECT_EQ(unusableDevices().at(0).reason, "it lacks shaderInt64");
  });
}

TEST_F(Vulkan, AGpuComesFirst) {
  withFault("gpu", [] {
    EXPECT_EQ(Device("cpu,gpu").filterString(), "vulkan:gpu:0");
    EXPECT_EQ(devices("gpu").at(0), Device("gpu:0"));
    EXPECT_EQ(getDeviceCount(), devices("gpu").size());
    EXPECT_EQ(kernel("iota").sum(200'000)[0].toInteger(), 19'999'900'000);
  });
}

TEST_F(Vulkan, KeepsPipelinesOnDisk) {
  withFault("", [] {
    std::string folder = testing::TempDir() + "kybos-XXXXXX";
    setenv("KYBOS_CACHE_DIR", mkdtemp(folder.data()), 1);
    auto mapAfresh = [](const char *name) {
      return openProgram(KYBOS_TEST_KERNELS).kernel(name).map(2)[0];
    };
    mapAfresh("iota").wait();
    setenv("KYBOS_TEST_FAULT", "cannot-compile", 1);
    EXPECT_THAT(mapAfresh("iota").toVector<int64_t>(), ElementsAre(0, 1));
    EXPECT_ERROR(mapAfresh("low_word"), DeviceError, "VK_ERROR_UNKNOWN");
    std::filesystem::remove_all(folder);
  });
}
