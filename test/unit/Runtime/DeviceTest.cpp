#include "Runtime/Fakes.h"

using namespace kybos;
using namespace kybos::test;
using testing::ElementsAre;

namespace {

/// Memory that the runtime may reach only through reads and writes.
struct RemoteMemory : Memory {
  explicit RemoteMemory(size_t size) : data(size) {}
  std::byte *hostData() override { return nullptr; }
  uint64_t handle() override {
    return reinterpret_cast<uintptr_t>(data.data());
  }
  void read(size_t offset, std::span<std::byte> bytes) override {
    std::copy_n(&data.at(offset), bytes.size(), bytes.begin());
  }
  void write(size_t offset, std::span<const std::byte> bytes) override {
    std::ranges::copy(bytes, &data.at(offset));
  }
  std::vector<std::byte> data;
};

struct FakeGpu : DeviceDriver {
  const DeviceProperties &properties() const override { return facts; }
  std::unique_ptr<Memory> allocate(size_t bytes, bool) override {
    return std::make_unique<RemoteMemory>(bytes);
  }
  std::shared_ptr<Executable> load(const Code &) override {
    throw DeviceError("this device loads no code");
  }
  DeviceProperties facts{"card", DeviceType::Gpu, {"fake"}};
};

Discovery findCard() {
  Discovery found;
  found.devices.push_back(std::make_unique<FakeGpu>());
  return found;
}

int openedBackends = 0;

void registerTwoCardsSeenTwice() {
  for (Backend backend : {Backend::Cuda, Backend::Vulkan})
    registerDriver(backend, [] {
      ++openedBackends;
      Discovery found;
      found.devices.push_back(std::make_unique<FakeGpu>());
      found.devices.push_back(std::make_unique<FakeGpu>());
      return found;
    });
  registerDriver(Backend::OpenCL, [] {
    return Discovery{{}, {{Backend::OpenCL, "", "no library was found"}}};
  });
  registerDriver(*Selector("level_zero").fixedBackend(),
                 [] { return Discovery(); });
}

std::vector<std::string> names(const Selector &selector) {
  std::vector<std::string> all;
  for (const Device &device : devices(selector)) {
    EXPECT_EQ(Device(device.filterString()), device);
    all.push_back(device.filterString());
  }
  return all;
}

} // namespace

TEST(Selector, Parses) {
  EXPECT_EQ(Selector(" Native : CPU:0, native").fixedBackend(),
            Backend::Native);
  EXPECT_EQ(Selector("cuda,cpu").fixedBackend(), std::nullopt);
  for (const char *bad : {"", "cpu,", "gpu:cuda", "cpu:-1", "0:0", "cuda::0",
                          "cpu:99999999999", "gup"})
    EXPECT_ERROR(Selector::parse(bad), ValueError, "bad device selector");
}

TEST(Device, RanksCountsAndOpensLazily) {
  inFreshProcess({{"KYBOS_CPU_DEVICES", "2"}, {"KYBOS_NUM_THREADS", "5"}}, [] {
    registerTwoCardsSeenTwice();
    EXPECT_EQ(Device("cpu").defaultQueue().threads(), 3U);
    EXPECT_EQ(Device("native:1").defaultQueue().threads(), 2U);
    EXPECT_EQ(openedBackends, 0);
    EXPECT_THAT(names("cpu:1,gpu:2,cuda"),
                ElementsAre("cuda:gpu:0", "cuda:gpu:1", "vulkan:gpu:0",
                            "native:cpu:1"));
    EXPECT_EQ(getDeviceCount(), 2U);
    EXPECT_EQ(getDeviceCount("tpu") + getDeviceCount("accelerator"), 0U);
    EXPECT_THROW(getDeviceCount("gup"), ValueError);
    EXPECT_ERROR(Device("opencl").name(), DeviceError,
                 "'opencl': no library was found\navailable: cuda:gpu:0");
  });
}

TEST(Backend, OneFromOutsideTakesItsPlaceAmongTheOthers) {
  inFreshProcess({}, [] {
    registerTwoCardsSeenTwice();
    Device native("native");
    EXPECT_ERROR(Device("hip").name(), DeviceError, "does not support 'hip'");
    Backend hip = registerBackend(
        {.name = "hip", .types = {DeviceType::Gpu}, .priority = 250}, findCard);
    Backend last = registerBackend({"last_1", {DeviceType::Gpu}}, findCard);
    EXPECT_THAT(names({}), ElementsAre("cuda:gpu:0", "cuda:gpu:1", "hip:gpu:0",
                                       "vulkan:gpu:0", "vulkan:gpu:1",
                                       "last_1:gpu:0", "native:cpu:0"));
    EXPECT_EQ(Device("gpu:2").backend(), hip);
    EXPECT_EQ(Device("native"), native);
    EXPECT_EQ(backends().back(), last);

    Array counts = Array::from<int64_t>({1, 2}, "last_1");
    increment().launch(2, {counts});
    EXPECT_THAT(counts.toVector<int64_t>(), ElementsAre(2, 3));
    EXPECT_ERROR(Selector::parse("hop"), ValueError,
                 "level_zero, hip, last_1;");
  });
}

TEST(Backend, IsOpenedOnlyForItsTypesAndSaysWhatItCannotUse) {
  inFreshProcess({}, [] {
    registerBackend({"npu", {DeviceType::Accelerator}}, [] {
      ++openedBackends;
      return findCard();
    });
    EXPECT_EQ(Device("cpu").backend(), Backend::Native);
    EXPECT_EQ(openedBackends, 0);
    EXPECT_ERROR(Device("npu").name(), DeviceError,
                 "card: its type is gpu, which its backend's descriptor");
  });
}

TEST(Backend, ABadRegistrationChangesNothing) {
  inFreshProcess({}, [] {
    EXPECT_ERROR(registerDriver(Backend{5}, findCard), ValueError,
                 "there is no backend number 5; `registerBackend` adds one");
    for (const char *name : {"", "7up", "Mine", "a:b", "a,b", "cpu", "cuda"})
      EXPECT_ERROR(registerBackend({name, {DeviceType::Gpu}}, findCard),
                   ValueError, "cannot register the backend");
    EXPECT_ERROR(registerBackend({"mine"}, findCard), ValueError, "no type");
    EXPECT_ERROR(registerBackend({"mine", {DeviceType::Gpu}}, nullptr),
                 ValueError, "discovers");
    EXPECT_EQ(backends().size(), 5U);
    EXPECT_THAT(names("native"), ElementsAre("native:cpu:0"));
  });
}

TEST(Backend, RefusesMoreThanItsValuesCanTellApart) {
  inFreshProcess({}, [] {
    auto add = [](size_t i) {
      registerBackend({"b" + std::to_string(i), {DeviceType::Gpu}}, findCard);
    };
    for (size_t i = backends().size(); i < 256; ++i)
      add(i);
    EXPECT_ERROR(add(256), ValueError, "at most 256");
    EXPECT_THAT(names("b255,native"),
                ElementsAre("b255:gpu:0", "native:cpu:0"));
  });
}

TEST(Device, MaskAndDefault) {
  inFreshProcess(
      {{"KYBOS_VISIBLE_DEVICES", "vulkan:1"}, {"KYBOS_DEVICE", "gpu"}}, [] {
        registerTwoCardsSeenTwice();
        EXPECT_THAT(names({}), ElementsAre("vulkan:gpu:0"));
        EXPECT_EQ(getDeviceCount(DeviceType::Cpu), 0U);
        EXPECT_EQ(getCurrentBackend(), Backend::Vulkan);
        EXPECT_EQ(getCurrentDeviceType(), DeviceType::Gpu);
        EXPECT_ERROR(Device("cpu").name(), DeviceError,
                     "KYBOS_VISIBLE_DEVICES");
      });
}

TEST(Device, BadVariablesNameThemselves) {
  for (const char *name : {"KYBOS_SIMD", "KYBOS_NUM_THREADS", "KYBOS_DEVICE",
                           "KYBOS_CPU_DEVICES", "KYBOS_VISIBLE_DEVICES"})
    inFreshProcess({{name, "many"}},
                   [&] { EXPECT_ERROR(getCurrentQueue(), ValueError, name); });
  inFreshProcess({{"KYBOS_SIMD", "scalar"}}, [] {
    EXPECT_THAT(Device("native").targets(),
                ElementsAre(testing::EndsWith("-scalar")));
  });
}

TEST(Device, OperandsDecideOrFollow) {
  inFreshProcess({}, [] {
    registerTwoCardsSeenTwice();
    std::array<int64_t, 4> values{1, 2, 3, 4};
    Kernel kernel = increment();
    kernel.launch(2, {Array::wrap(values.data(), {2}, DType::I64, {2})},
                  {.on = "cuda"});
    Array remote = Array::wrap(values.data(), {4}, DType::I64).to("cuda:1");
    kernel.launch(1, {remote});
    remote.slice(0, 1, {}, 2).copyFrom(Array::from<int64_t>({8, 9}));
    EXPECT_THAT(remote.to("vulkan").toVector<int64_t>(),
                ElementsAre(3, 8, 4, 9));
    EXPECT_ERROR(kernel.launch(1, {remote}, {.on = "cpu"}), ValueError,
                 "on cuda:gpu:1, but the launch is on native:cpu:0");
  });
}
