#include "Drivers/Devices.h"

#define CL_TARGET_OPENCL_VERSION 210
#include <CL/cl.h>

#include <dlfcn.h>

using namespace kybos;
using namespace kybos::test;
using testing::ElementsAre;

namespace {

class OpenCL : public testing::Test {
protected:
  void SetUp() override { REQUIRE_BACKEND("opencl"); }
};

void withFault(const char *fault, const std::function<void()> &check) {
  inFreshProcess({{"KYBOS_OPENCL_LIBRARY", KYBOS_FAULTY_OPENCL},
                  {"KYBOS_TEST_FAULT", fault},
                  {"KYBOS_VISIBLE_DEVICES", "opencl"},
                  {"KYBOS_DEVICE", "opencl"}},
                 check);
}

} // namespace

TEST_F(OpenCL, ListsADriverThatTakesNoSpirv) {
  withFault("no-spirv", [] {
    EXPECT_THAT(devices(), testing::IsEmpty());
    EXPECT_ERROR(Device("opencl").name(), DeviceError, ", takes no SPIR-V");
  });
}

TEST_F(OpenCL, RefusesF64ByName) {
  withFault("few-types", [] {
    EXPECT_ERROR(kernel("half").map(1), DeviceError, "lacks cl_khr_fp64");
    EXPECT_EQ(kernel("iota").sum(100)[0].toInteger(), 4950);
  });
}

TEST_F(OpenCL, RaisesTheFailureOfACommandAndRecovers) {
  withFault("", [] {
    EXPECT_EQ(kernel("iota").sum(100)[0].toInteger(), 4950);
    setenv("KYBOS_TEST_FAULT", "command-fails", 1);
    EXPECT_ERROR(kernel("iota").sum(100), DeviceError, "CL_OUT_OF_RESOURCES");
    setenv("KYBOS_TEST_FAULT", "no-memory", 1);
    EXPECT_ERROR(Array::empty({1 << 20}, DType::U8), OutOfMemoryError,
                 "cannot allocate 1048576 bytes on the opencl device");
    unsetenv("KYBOS_TEST_FAULT");
    EXPECT_EQ(kernel("iota").sum(100)[0].toInteger(), 4950);
  });
}

TEST_F(OpenCL, LendsItsHandlesInOrder) {
  Device device("opencl");
  auto write = reinterpret_cast<decltype(&clEnqueueWriteBuffer)>(
      dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clEnqueueWriteBuffer"));
  Array array = kernel("low_word").map(3, {}, {.on = device})[0];
  device.defaultQueue().submit(
      [&] {
        auto queue = std::bit_cast<cl_command_queue>(
            device.driver().nativeHandles().at("queue"));
        auto buffer =
            std::bit_cast<cl_mem>(array.memory().nativeHandles().at("buffer"));
        int32_t value = 41;
        EXPECT_EQ(
            write(queue, buffer, CL_TRUE, 4, 4, &value, 0, nullptr, nullptr),
            CL_SUCCESS);
      },
      {}, std::span(&array, 1));
  kernel("increment").launch(3, {array});
  EXPECT_THAT(array.toVector<int32_t>(), ElementsAre(1, 42, 3));
}

TEST_F(OpenCL, PoclWithoutALinkerIsAnErrorAndNotZeros) {
  if (!isFreshProcess() &&
      !Device("opencl").properties().details.at("driver").starts_with(
          "Portable Computing Language 7.1"))
    GTEST_SKIP() << "other drivers need no linker";
  inFreshProcess({{"PATH", "/absent"}, {"POCL_KERNEL_CACHE", "0"}}, [] {
    EXPECT_ERROR(kernel("iota").map(3, {}, {.on = "opencl"})[0].wait(),
                 DeviceError, "it needs the linker `ld`");
  });
}
