// Listing, selecting, forking and exiting, with the real drivers.

#include "Drivers/Devices.h"

#include <fstream>

using namespace kybos;
using namespace kybos::test;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

class Processes : public OnEachBackend {
protected:
  static const char *libraryVariable() {
    return GetParam() == "vulkan" ? "KYBOS_VULKAN_LIBRARY"
                                  : "KYBOS_OPENCL_LIBRARY";
  }
};
INSTANTIATE_ON_EACH_BACKEND(Processes);

bool hasLoaded(std::string_view library) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);)
    if (line.find(library) != std::string::npos)
      return true;
  return false;
}

bool sumsRightly(const Placement &on = {}) {
  return kernel("iota").sum(100, {}, {.on = on})[0].toInteger() == 4950;
}

/// The child leaves through its exit handlers, and is ended if it hangs.
void inFork(const std::function<void()> &check) {
  EXPECT_TRUE(holdsInFork([&]() -> bool {
    check();
    std::exit(printFailures());
  }));
}

} // namespace

TEST_P(Processes, OpenAVendorLibraryOnlyWhenItIsNeeded) {
  inFreshProcess({}, [] {
    EXPECT_TRUE(sumsRightly());
    EXPECT_TRUE(sumsRightly("cpu"));
    EXPECT_EQ(getDeviceCount(DeviceType::Cpu), 1U);
    EXPECT_FALSE(hasLoaded("libvulkan") || hasLoaded("libOpenCL") ||
                 hasLoaded("libcuda"));
    EXPECT_TRUE(sumsRightly(device()));
    EXPECT_EQ(hasLoaded("libvulkan"), GetParam() == "vulkan");
    EXPECT_EQ(hasLoaded("libOpenCL"), GetParam() == "opencl");
  });
}

TEST(Listing, EveryNameAndIndexSelectsItsDevice) {
  for (const Device &device : devices())
    EXPECT_EQ(Device(device.filterString()), device);
  for (std::string part : {"cpu", "gpu", "vulkan", "opencl"}) {
    std::vector<Device> matches = devices(part);
    for (size_t i = 0; i < matches.size(); ++i)
      EXPECT_EQ(Device(part + ":" + std::to_string(i)), matches[i]);
    EXPECT_THROW(Device(part + ":" + std::to_string(matches.size())).name(),
                 DeviceError);
  }
}

TEST_P(Processes, SeeOnlyWhatTheMaskShows) {
  std::string mask = GetParam() + ":0";
  inFreshProcess({{"KYBOS_VISIBLE_DEVICES", mask.c_str()}}, [] {
    EXPECT_THAT(devices(), ElementsAre(device()));
    EXPECT_EQ(getDeviceCount(), 1U);
    EXPECT_EQ(Device("gpu,accelerator,cpu"), device());
    EXPECT_ERROR(Device("native").name(), DeviceError, "KYBOS_VISIBLE_DEVICES");
    EXPECT_FALSE(hasLoaded(GetParam() == "vulkan" ? "libOpenCL" : "libvulkan"));
    EXPECT_TRUE(sumsRightly(device()));
  });
}

TEST_P(Processes, NameTheLibraryThatIsMissingOrUnfit) {
  inFreshProcess({{libraryVariable(), "libabsent.so.1"}}, [] {
    std::string cause = std::string("libabsent.so.1 (from ") +
                        libraryVariable() + ") was not found";
    EXPECT_ERROR(Device(GetParam() + ":gpu").name(), DeviceError, cause);
    EXPECT_TRUE(sumsRightly("gpu,cpu"));
  });
  inFreshProcess({{libraryVariable(), "libm.so.6"}}, [] {
    EXPECT_ERROR(device(), DeviceError, "libm.so.6 is too old: it has no ");
  });
  inFreshProcess({{libraryVariable(), KYBOS_TEST_KERNELS}}, [] {
    EXPECT_ERROR(device(), DeviceError, "cannot be loaded: ");
  });
}

TEST_P(Processes, SayThatTheLoaderHasNoDriver) {
  inFreshProcess(
      {{"VK_ICD_FILENAMES", "absent.json"},
       {"VK_DRIVER_FILES", "absent.json"},
       {"OCL_ICD_VENDORS", "absent.icd"},
       {"OCL_ICD_FILENAMES", ""}},
      [] { EXPECT_ERROR(device(), DeviceError, "found no driver"); });
}

TEST_P(Processes, RefuseInAForkWhatTheParentOpened) {
  inFreshProcess({}, [] {
    setCallSiteFinder([] { return "walk.py:14"; });
    std::optional<Array> array = Array::from<int32_t>({1, 2}, device());
    std::optional<Kernel> own =
        openProgram(KYBOS_TEST_KERNELS).kernel("normal");
    own->sum(10, {}, there());
    Array running = kernel("spin").map(1 << 24, {60'000}, there())[0];

    inFork([&] {
      auto refusal = testing::ThrowsMessage<DeviceError>(AllOf(
          HasSubstr("the " + GetParam() +
                    " driver cannot be used after a fork"),
          HasSubstr("selected a device by '" + GetParam() + "' at walk.py:14"),
          HasSubstr("'spawn'")));
      Generator generator(1);
      EXPECT_THAT([&] { own->sum(10, {}, {generator, device()}); }, refusal);
      EXPECT_EQ(generator.getState(), Generator(1).getState());
      EXPECT_THAT([&] { sumsRightly(device()); }, refusal);
      EXPECT_THAT([&] { Array::empty({1}, DType::I32, device()); }, refusal);
      EXPECT_THAT([&] { array->toVector<int32_t>(); }, refusal);
      EXPECT_THAT([&] { running.wait(); }, refusal);
      array.reset();
      own.reset();
      EXPECT_THAT(devices(), testing::Contains(device()));
      EXPECT_TRUE(sumsRightly("native"));
    });
    EXPECT_THAT(array->toVector<int32_t>(), ElementsAre(1, 2));
  });
}

TEST_P(Processes, RefuseInAForkWhatTheParentOnlyListed) {
  inFreshProcess({}, [] {
    inFork([] { EXPECT_TRUE(sumsRightly(device())); });
    devices();
    EXPECT_FALSE(holdsInFork([]() -> bool { std::exit(3); }));
    inFork([] {
      EXPECT_ERROR(sumsRightly(device()), DeviceError,
                   "when it listed devices");
    });
    EXPECT_TRUE(sumsRightly(device()));
  });
}

TEST_P(Processes, ExitWhileWorkIsInFlight) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  auto leave = [] {
    alarm(30);
    static Array values = kernel("spin").map(1 << 24, {60'000}, there())[0];
    Event event = device().defaultQueue().record();
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    std::exit(event.isDone());
  };
  EXPECT_EXIT(leave(), testing::ExitedWithCode(0), "");
}
