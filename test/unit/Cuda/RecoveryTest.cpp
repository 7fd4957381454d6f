// Limits, faults, and living beside other libraries, on the double.

#include "Fixture.h"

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

  CUstream_st *blocking = nullptr;
  fake::cuStreamCreate(&blocking, 0);
  fake::beginCapture(blocking);
  EXPECT_ERROR(followCudaStream(device, cuda::legacyStream), DeviceError,
               HasSubstr("captured into a graph"));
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

} // namespace
