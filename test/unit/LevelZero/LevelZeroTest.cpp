// The Level Zero backend, through the real loader and its validation layer.

#include "Drivers/Devices.h"
#include "kybos/Conformance/Suite.h"
#include "kybos/Runtime/Loan.h"

#include <dlfcn.h>
#include <level_zero/ze_api.h>

using namespace kybos;
using namespace kybos::test;
using testing::ElementsAre;

namespace {

class LevelZero : public testing::Test {
protected:
  void SetUp() override { REQUIRE_BACKEND("opencl"); }
};

void withFault(const char *fault, const std::function<void()> &check) {
  inFreshProcess({{"ZE_ENABLE_ALT_DRIVERS", KYBOS_TEST_DRIVER},
                  {"ZE_ENABLE_VALIDATION_LAYER", "1"},
                  {"ZE_ENABLE_PARAMETER_VALIDATION", "1"},
                  {"KYBOS_TEST_FAULT", fault},
                  {"KYBOS_VISIBLE_DEVICES", "native,level_zero"},
                  {"KYBOS_DEVICE", "level_zero:gpu:0"}},
                 check);
}

} // namespace

#define LOADED(name)                                                           \
  reinterpret_cast<decltype(&(name))>(                                         \
      dlsym(dlopen("libze_loader.so.1", RTLD_NOW), #name))

TEST_F(LevelZero, IsSelectedAndDescribed) {
  withFault("", [] {
    Device device("gpu");
    EXPECT_EQ(device.filterString(), "level_zero:gpu:0");
    EXPECT_EQ(device.name(), "Level Zero test driver");
    EXPECT_EQ(device.properties().computeUnits, 16U);
    EXPECT_EQ(device.properties().details.at("driver"), "Level Zero 1.3.7");
    // Only the layer refuses this; the driver would crash.
    EXPECT_EQ(LOADED(zeCommandListClose)(nullptr),
              ZE_RESULT_ERROR_INVALID_NULL_HANDLE);
  });
}

// OpenCL's own run of the whole suite has the same SPIR-V. These are the checks
// of what a driver does.
TEST_F(LevelZero, Conforms) {
  withFault("", [] {
    std::vector<std::string> names{"memory",        "order",      "events",
                                   "items",         "bits",       "failures",
                                   "sums.integers", "banks.order"};
    const char *full = std::getenv("KYBOS_FULL_TESTS");
    if (full && std::string(full) == "1")
      names.clear();
    auto parse = [](const std::string &source) {
      return parseProgram(source, "<conformance>");
    };
    EXPECT_TRUE(conformance::runSuite({parse, {Device("level_zero")}, names},
                                      std::cerr));
  });
}

TEST_F(LevelZero, LendsItsMemoryInOrder) {
  withFault("", [] {
    Array array = kernel("low_word").map(3)[0];
    {
      QueueLoan loan(getCurrentQueue(), {}, std::span(&array, 1));
      NativeHandles lent = array.device().driver().nativeHandles();
      auto queue = std::bit_cast<ze_command_queue_handle_t>(lent.at("queue"));
      auto *elements = std::bit_cast<int32_t *>(
          array.memory().nativeHandles().at("address"));
      ze_command_list_desc_t how{ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC};
      how.commandQueueGroupOrdinal = lent.at("queue_group");
      ze_command_list_handle_t list = nullptr;
      int32_t value = 41;
      LOADED(zeCommandListCreate)
      (std::bit_cast<ze_context_handle_t>(lent.at("context")),
       std::bit_cast<ze_device_handle_t>(lent.at("device")), &how, &list);
      LOADED(zeCommandListAppendMemoryCopy)
      (list, elements + 1, &value, sizeof(value), nullptr, 0, nullptr);
      LOADED(zeCommandListClose)(list);
      LOADED(zeCommandQueueExecuteCommandLists)(queue, 1, &list, nullptr);
      LOADED(zeCommandQueueSynchronize)(queue, UINT64_MAX);
      LOADED(zeCommandListDestroy)(list);
    }
    kernel("increment").launch(3, {array});
    EXPECT_THAT(array.toVector<int32_t>(), ElementsAre(1, 42, 3));
  });
}

// A kernel with a loop might never end, so its wait is polled.
TEST_F(LevelZero, WaitsForALongKernel) {
  withFault("", [] {
    Arguments steps{int32_t{1} << 18};
    EXPECT_EQ(
        kernel("spin").map(64, steps)[0].toVector<int32_t>(),
        kernel("spin").map(64, steps, {.on = "native"})[0].toVector<int32_t>());
  });
}

TEST_F(LevelZero, SaysWhyThereIsNoDevice) {
  withFault("no-gpu", [] {
    EXPECT_ERROR(Device("level_zero").name(), DeviceError, "found no driver");
  });
}

TEST_F(LevelZero, ListsADriverThatTakesNoSpirv) {
  withFault("no-spirv", [] {
    EXPECT_ERROR(Device("level_zero").name(), DeviceError, "takes no SPIR-V");
  });
}

TEST_F(LevelZero, RefusesF64ByName) {
  withFault("few-types", [] {
    EXPECT_ERROR(kernel("half").map(1), DeviceError,
                 "lacks ZE_DEVICE_MODULE_FLAG_FP64");
    EXPECT_EQ(kernel("iota").sum(100)[0].toInteger(), 4950);
  });
}

TEST_F(LevelZero, EmptiesThePoolBeforeItRunsOutOfMemory) {
  withFault("small-memory", [] {
    // Together these are far more than the 64 MiB.
    for (int64_t mebibytes : {30, 20, 40, 25, 45})
      EXPECT_NO_THROW(Array::zeros({mebibytes << 20}, DType::U8));
    Array held = Array::zeros({40 << 20}, DType::U8);
    EXPECT_ERROR(Array::empty({40 << 20}, DType::U8), OutOfMemoryError,
                 "cannot allocate 41943040 bytes on the level_zero device");
    EXPECT_EQ(kernel("iota").sum(100)[0].toInteger(), 4950);
  });
}

TEST_F(LevelZero, RaisesTheDriversFailures) {
  withFault("", [] {
    EXPECT_EQ(kernel("iota").sum(100)[0].toInteger(), 4950);
    setenv("KYBOS_TEST_FAULT", "cannot-compile", 1);
    EXPECT_ERROR(kernel("half").map(1), DeviceError, "no such instruction");
    setenv("KYBOS_TEST_FAULT", "lost", 1);
    EXPECT_ERROR(kernel("iota").sum(100), DeviceError,
                 "ZE_RESULT_ERROR_DEVICE_LOST");
  });
}
