// The CUDA driver, on the double. Any broken rule aborts the test.

#include "Fixture.h"
#include "kybos/Compiler/Compiler.h"
#include "kybos/Jit/Random.h"

#include <dlfcn.h>
#include <filesystem>
#include <thread>

using namespace kybos;
using namespace kybos::test;
using cuda::Status;
using testing::HasSubstr;

namespace {

TEST_F(CudaDriverTest, TheNativeDeviceNeverCallsIt) {
  expectToWork("native");
  EXPECT_EQ(fake::countCalls(), 0U);
}

TEST_F(CudaDriverTest, ListsDevicesWithoutCreatingAContext) {
  setenv("FAKE_CUDA_VERSION", "11080", 1);
  std::vector<Device> found = devices("gpu");
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(getDeviceCount(), 2U);
  EXPECT_EQ(found[1], Device("gpu:1"));
  EXPECT_EQ(found[1].filterString(), "cuda:gpu:1");
  EXPECT_EQ(found[1].name(), "CUDA test double 1");
  const auto &details = found[1].properties().details;
  EXPECT_EQ(details.at("driver"), "CUDA 11.8 (libcuda-double.so)");
  EXPECT_EQ(details.at("compute_capability"), "6.0");
  EXPECT_EQ(fake::takeCensus(), fake::Census());
}

TEST_F(CudaDriverTest, SaysWhyADeviceIsUnusable) {
  setenv("FAKE_CUDA_DEVICES", "5.2,8.6,9.0", 1);
  setenv("FAKE_CUDA_PROHIBITED", "1", 1);
  EXPECT_EQ(Device("cuda:gpu:0").properties().details.at("ordinal"), "2");
  EXPECT_ERROR(Device("cuda:gpu:1"), DeviceError,
               HasSubstr("double 0: its compute capability is 5.2, below 6.0"),
               HasSubstr("double 1: its compute mode is 'prohibited'"));
  expectToWork();
}

TEST_F(CudaDriverTest, NamesAMissingLibrary) {
  unsetenv("KYBOS_CUDA_LIBRARY");
  if (dlopen("libcuda.so.1", RTLD_LAZY))
    GTEST_SKIP() << "this machine has libcuda.so.1";
  EXPECT_ERROR(Device("cuda"), DeviceError,
               HasSubstr("libcuda.so.1 was not found"));
}

TEST_F(CudaDriverTest, NamesTheMaskThatHidesEveryDevice) {
  setenv("FAKE_CUDA_DEVICES", "", 1);
  setenv("CUDA_VISIBLE_DEVICES", "-1", 1);
  EXPECT_ERROR(Device("cuda"), DeviceError,
               HasSubstr("found no device, and CUDA_VISIBLE_DEVICES is '-1'"));
}

TEST_F(CudaDriverTest, NumbersAnErrorThatHasNoName) {
  fake::failCall("cuInit", Status{803});
  EXPECT_ERROR(Device("cuda"), DeviceError,
               HasSubstr("cuInit failed with CUDA error 803"));
}

/// This also shows that NVIDIA's library exports every symbol that is needed.
TEST_F(CudaDriverTest, RecognizesTheToolkitsStub) {
  if (!std::filesystem::exists(KYBOS_CUDA_STUB))
    GTEST_SKIP() << "the CUDA toolkit's stubs/libcuda.so was not found";
  setenv("KYBOS_CUDA_LIBRARY", KYBOS_CUDA_STUB, 1);
  EXPECT_ERROR(Device("cuda"), DeviceError, HasSubstr("toolkit's stub"));
}

TEST_F(CudaDriverTest, SharesMemoryThroughThePrimaryContext) {
  Array array = scale(100, 3, "cuda:gpu:1");
  array.wait();

  CUctx_st *primary = nullptr;
  CUstream_st *stream = nullptr;
  std::vector<int64_t> seen(100);
  fake::cuDevicePrimaryCtxRetain(&primary, 1);
  fake::cuCtxPushCurrent_v2(primary);
  fake::cuStreamCreate(&stream, 0);
  fake::cuMemcpyDtoHAsync_v2(seen.data(),
                             array.memory().nativeHandles().at("address"),
                             sizeof(int64_t) * seen.size(), stream);
  fake::cuStreamSynchronize(stream);
  EXPECT_EQ(seen, multiples(100, 3));
  EXPECT_EQ(array.device().driver().nativeHandles().at("context"),
            reinterpret_cast<uintptr_t>(primary));
}

TEST_F(CudaDriverTest, LeavesTheCallersContextAsItFoundIt) {
  auto current = [] {
    CUctx_st *context = nullptr;
    fake::cuCtxGetCurrent(&context);
    return context;
  };
  expectToWork();
  EXPECT_EQ(current(), nullptr);

  CUctx_st *mine = nullptr;
  fake::cuDevicePrimaryCtxRetain(&mine, 1);
  fake::cuCtxPushCurrent_v2(mine);
  expectToWork("cuda:gpu:0");
  fake::failCall("cuMemAlloc_v2", Status::InvalidValue);
  EXPECT_THROW(Array::empty({1 << 20}, DType::U8, "cuda:gpu:0"), DeviceError);
  EXPECT_EQ(current(), mine);
}

TEST_F(CudaDriverTest, TwoDevicesKeepTheirOwnCodeAndMemory) {
  for (const char *device : {"cuda:gpu:0", "cuda:gpu:1"})
    expectToWork(device);
  size_t loads = fake::countCalls("cuModuleLoadDataEx");
  expectToWork("cuda:gpu:0");
  EXPECT_EQ(fake::countCalls("cuModuleLoadDataEx"), loads);
  EXPECT_EQ(fake::takeCensus().contexts, 2U);
  EXPECT_EQ(scale(999, 2, "cuda:gpu:0").to("cuda:gpu:1").toVector<int64_t>(),
            multiples(999, 2));
}

TEST_F(CudaDriverTest, ThreadsShareTheDevices) {
  std::vector<std::jthread> threads;
  for (const char *device : {"gpu:0", "gpu:1", "gpu:0", "gpu:1"})
    threads.emplace_back([this, device] {
      Queue queue((Device(device)));
      for (int round = 0; round < 20; ++round)
        expectToWork(queue);
    });
}

TEST_F(CudaDriverTest, ThreadsThatTakeSeveralItemsRunEachOnce) {
  // So many that the launch is not split by the clock.
  setenv("FAKE_CUDA_THREADS", "1000000", 1);
  constexpr int64_t count = 300001;
  Array counts = Array::zeros({count + 1000}, DType::I32, "cuda");
  size_t before = fake::countThreads();
  program.kernel("count").launch(count, {counts});
  std::vector<int32_t> expected(count, 1);
  expected.resize(count + 1000);
  EXPECT_TRUE(counts.toVector<int32_t>() == expected);
  EXPECT_LT(fake::countThreads() - before, count / 4U);

  // Each thread fails in several of its items, and the lowest of all wins.
  EXPECT_ERROR(
      program.kernel("count").launch(count, {counts.slice(0, 0, 70000)}).wait(),
      LaunchError, HasSubstr("index 70000"), HasSubstr("in item 70000"));
}

TEST_F(CudaDriverTest, FillsMatchTheCpuAtAnyAlignment) {
  auto bytesOf = [](const char *device, DType dtype, int64_t position,
                    int64_t start, int64_t step, int64_t length) {
    Array whole = Array::zeros({96}, dtype, device);
    Generator generator(7);
    generator.advance(position);
    fill(generator, "uniform", {},
         whole.slice(0, start, start + length * step, step));
    std::vector<std::byte> bytes(96 * sizeOf(dtype));
    whole.read(bytes);
    return bytes;
  };
  for (DType dtype : {DType::F32, DType::F64})
    for (int64_t position : {0, 1, 3})
      for (int64_t start : {0, 1, 3})
        for (int64_t step : {1, 2})
          for (int64_t length : {1, 3, 4, 5, 41})
            ASSERT_EQ(bytesOf("cuda", dtype, position, start, step, length),
                      bytesOf("native", dtype, position, start, step, length))
                << toString(dtype) << " at " << position << " into " << start
                << " by " << step << ", length " << length;
}

TEST_F(CudaDriverTest, ReusesWhatItMakesAndLeavesNoWorkPending) {
  auto round = [&] {
    Program temporary = parseProgram(source, "driver.mlir");
    // These wait, so this thread does all the work and all the releasing.
    EXPECT_EQ(
        temporary.kernel("scale").sum(1000, {2}, {.on = "cuda"})[0].toDouble(),
        999000);
  };
  round();
  fake::Census before = fake::takeCensus();
  size_t allocations = fake::countCalls("cuMemAlloc_v2");
  for (int i = 0; i < 10; ++i)
    round();
  EXPECT_EQ(fake::takeCensus(), before);
  EXPECT_EQ(before.pending, 0U);
  EXPECT_EQ(fake::countCalls("cuMemAlloc_v2"), allocations);
}

TEST_F(CudaDriverTest, EmptiesThePoolBeforeItRunsOutOfMemory) {
  expectToWork();
  fake::setFreeMemory(0, 3 << 20);
  Array::empty({2 << 20}, DType::U8, "cuda");
  Array held = Array::empty({3 << 20}, DType::U8, "cuda");
  EXPECT_ERROR(Array::empty({2 << 20}, DType::U8, "cuda"), OutOfMemoryError,
               HasSubstr("2097152 bytes"), HasSubstr("CUDA test double 0"));
  held = Array::empty({1}, DType::U8, "native");
  expectToWork();
}

TEST_F(CudaDriverTest, GivesTheLogOfCodeThatDoesNotCompile) {
  Artifact artifact = compile({"driver.mlir", source}, {"cuda-ptx"});
  std::vector<std::byte> &image = artifact.kernels[0].codes[0].image;
  for (char letter : std::string_view(".entry f() { frobnicate; }"))
    image.push_back(static_cast<std::byte>(letter));
  EXPECT_ERROR(Program(artifact).kernel("scale").map(1, {1}, {.on = "cuda"}),
               DeviceError, HasSubstr("CUDA_ERROR_INVALID_PTX"),
               HasSubstr("unknown instruction 'frobnicate'"));
  expectToWork();
}

TEST_F(CudaDriverTest, ALostDeviceRaisesAndTheOthersGoOn) {
  Array before = scale(10, 1);
  before.wait();
  fake::loseDevice(0, Status::LaunchTimeout);
  EXPECT_ERROR(scale(10, 1).wait(), DeviceError, HasSubstr("watchdog"),
               HasSubstr("lost"));
  EXPECT_ERROR(before.toVector<int64_t>(), DeviceError, HasSubstr("lost"));
  expectToWork("cuda:gpu:1");
  expectToWork("native");
}

TEST_F(CudaDriverTest, AForkedChildRefusesItAndNeverCallsIt) {
  std::optional<Array> inherited = scale(10, 1);
  inherited->wait();
  auto child = [&] {
    EXPECT_ERROR(inherited->toVector<int64_t>(), DeviceError,
                 HasSubstr("fork"));
    EXPECT_ERROR(scale(1, 1), DeviceError, HasSubstr("fork"));
    inherited.reset();
    expectToWork("native");
    std::exit(HasFailure());
  };
  EXPECT_EXIT(child(), testing::ExitedWithCode(0), "");
  EXPECT_EQ(inherited->toVector<int64_t>(), multiples(10, 1));
}

TEST_F(CudaDriverTest, AChildForkedBeforeItOpensCanUseIt) {
  expectToWork("native");
  EXPECT_EXIT((expectToWork(), std::exit(HasFailure())),
              testing::ExitedWithCode(0), "");
}

/// Fails each of the first calls of each function in turn, in a new process.
TEST_F(CudaDriverTest, AnyFailedCallRaisesAndLeavesTheDeviceUsable) {
  auto work = [&] {
    Array zeros = Array::zeros({300}, DType::I64, "cuda");
    zeros.copyFrom(Array::from(multiples(300, 5), "cuda")).wait();
    EXPECT_EQ(zeros.toVector<int64_t>(), multiples(300, 5));
    EXPECT_EQ(
        program.kernel("scale").sum(10, {2}, {.on = "cuda"})[0].toDouble(), 90);
  };
  auto child = [&](const char *symbol, size_t skipped) {
    Device device("cuda");
    fake::failCall(symbol, Status::InvalidValue, skipped);
    try {
      work();
      EXPECT_TRUE(skipped > 0 && fake::cancelFailure()) << "nothing was raised";
    } catch (const DeviceError &error) {
      EXPECT_THAT(error.what(), HasSubstr("CUDA_ERROR_INVALID_VALUE"));
    }
    work();
    fake::Census census = fake::takeCensus();
    EXPECT_EQ(census.pending, 0U);
    EXPECT_EQ(2 * census.streams, census.events);
    std::exit(HasFailure());
  };
  for (const char *symbol :
       {"cuDevicePrimaryCtxRetain", "cuMemAlloc_v2", "cuMemsetD8Async",
        "cuMemcpyHtoDAsync_v2", "cuMemcpyDtoHAsync_v2", "cuMemcpyDtoDAsync_v2",
        "cuStreamCreate", "cuEventCreate", "cuEventRecord", "cuEventQuery",
        "cuModuleLoadDataEx", "cuModuleGetFunction", "cuLaunchKernel",
        "cuCtxPushCurrent_v2", "cuMemHostAlloc"})
    for (size_t skipped = 0; skipped < 4; ++skipped)
      EXPECT_EXIT(child(symbol, skipped), testing::ExitedWithCode(0), "")
          << symbol << " after " << skipped;
}

} // namespace
