// Limits, faults, and living beside other libraries, on the double.

#include "Fixture.h"

#include <thread>

using namespace kybos;
using namespace kybos::test;
using cuda::Status;
using testing::HasSubstr;

namespace {

class CudaRecoveryTest : public CudaDriverTest {};

TEST_F(CudaRecoveryTest, AnotherLibrarysCaptureStaysIntact) {
  Device device("cuda");
  CUctx_st *primary = nullptr;
  CUstream_st *theirs = nullptr;
  fake::cuDevicePrimaryCtxRetain(&primary, 0);
  fake::cuCtxPushCurrent_v2(primary);
  fake::cuStreamCreate(&theirs, cuda::NonBlockingStream);

  fake::beginCapture(theirs);
  expectToWork();
  EXPECT_ERROR(followCudaStream(device, reinterpret_cast<uintptr_t>(theirs)),
               DeviceError, HasSubstr("captured into a graph"));
  EXPECT_TRUE(fake::endCapture());

  // The thread has its own mode back, in which such a call ruins a capture.
  fake::beginCapture(theirs);
  cuda::Address address = 0;
  EXPECT_EQ(fake::cuMemAlloc_v2(&address, 8), Status::UnsafeInCapture);
  EXPECT_FALSE(fake::endCapture());
}

TEST_F(CudaRecoveryTest, ALaunchIsTriedAgainOnceThePoolIsEmptied) {
  Array counts = Array::zeros({1}, DType::I32, "cuda");
  Kernel count = program.kernel("count");
  count.launch(1, {counts}).wait();
  Array::empty({1 << 20}, DType::U8, "cuda");
  size_t frees = fake::countCalls("cuMemFree_v2");
  fake::failCall("cuLaunchKernel", Status::OutOfMemory);
  count.launch(1, {counts}).wait();
  EXPECT_GT(fake::countCalls("cuMemFree_v2"), frees);
  EXPECT_EQ(counts.toVector<int32_t>()[0], 2);
}

TEST_F(CudaRecoveryTest, TooManyArgumentsAreRefusedAtTheCall) {
  auto launch = [](size_t count) {
    std::string parameters;
    for (size_t i = 0; i < count; ++i)
      parameters += ", %x" + std::to_string(i) + ": i64";
    parseProgram("kybos.kernel @many(%item: i64" + parameters +
                 ") { kybos.return }")
        .kernel("many")
        .launch(1, Arguments(count, Scalar(0)), {.on = "cuda"})
        .wait();
  };
  launch(508);
  EXPECT_ERROR(launch(509), DeviceError, HasSubstr("`many` take 4104 bytes"),
               HasSubstr("is 4096"));
}

TEST_F(CudaRecoveryTest, EveryStickyErrorSaysThatTheDeviceIsLost) {
  Device device("cuda");
  // Those of which cuda.h says that the process must be started again.
  for (unsigned code :
       {226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911}) {
    fake::failCall("cuMemAlloc_v2", Status{code});
    EXPECT_ERROR(Array::empty({1}, DType::U8, device), DeviceError,
                 HasSubstr("lost to this process"))
        << code;
  }
}

TEST_F(CudaRecoveryTest, AnInterruptAbandonsTheDeviceUntilTheItemEnds) {
  struct Interrupt {};
  Array terms = Array::from<int64_t>({3}, "cuda");
  auto repeat = [&] {
    return program.kernel("repeat").sum(1, {terms, 5})[0].toDouble();
  };
  EXPECT_EQ(repeat(), 15);

  fake::holdStreams(true);
  size_t frees = fake::countCalls("cuMemFree_v2");
  size_t launches = fake::countCalls("cuLaunchKernel");
  testing::internal::CaptureStderr();
  {
    WaitObserver observer([&](Progress) {
      if (fake::countCalls("cuLaunchKernel") > launches)
        throw Interrupt();
    });
    EXPECT_THROW(repeat(), Interrupt);
  }
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              HasSubstr("CUDA test double 0 was abandoned"));
  EXPECT_ERROR(repeat(), DeviceError, HasSubstr("abandoned"));
  EXPECT_ERROR(terms.toVector<int64_t>(), DeviceError, HasSubstr("abandoned"));
  EXPECT_EQ(fake::countCalls("cuMemFree_v2"), frees);
  expectToWork("native");

  fake::holdStreams(false);
  auto works = [&] {
    try {
      return repeat() == 15;
    } catch (const DeviceError &) {
      return false;
    }
  };
  for (int tries = 0; tries < 3000 && !works(); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  EXPECT_TRUE(works());
}

} // namespace
