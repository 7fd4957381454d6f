// What the host can still do beside an item that does not end, on the double.

#include "Fixture.h"

#include <thread>

using namespace kybos;
using namespace kybos::test;
using testing::HasSubstr;

namespace {

struct Interrupt {};

bool comesTrue(const std::function<bool()> &condition) {
  for (int tries = 0; tries < 3000 && !condition(); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return condition();
}

class CudaEndlessTest : public CudaDriverTest {
protected:
  Array repeat() { return program.kernel("repeat").map(1, {terms, 5})[0]; }

  /// It lasts until the streams are let go.
  Event startEndlessItem() {
    repeat().wait();
    fake::holdStreams(true);
    size_t launches = fake::countCalls("cuLaunchKernel");
    Event event = program.kernel("repeat").mapInto({result}, 1, {terms, 5}, {});
    EXPECT_TRUE(comesTrue(
        [&] { return fake::countCalls("cuLaunchKernel") > launches; }));
    return event;
  }

  Array terms = Array::from<int64_t>({3}, "cuda");
  Array result = Array::empty({1}, DType::I64, "cuda");
};

TEST_F(CudaEndlessTest, AnInterruptAbandonsTheDeviceUntilTheItemEnds) {
  Event endless = startEndlessItem();
  size_t frees = fake::countCalls("cuMemFree_v2");
  testing::internal::CaptureStderr();
  {
    WaitObserver observer([](Progress) { throw Interrupt(); });
    EXPECT_THROW(endless.wait(), Interrupt);
  }
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              HasSubstr("CUDA test double 0 was abandoned"));
  EXPECT_ERROR(repeat().wait(), DeviceError, HasSubstr("abandoned"));
  EXPECT_ERROR(terms.toVector<int64_t>(), DeviceError, HasSubstr("abandoned"));
  EXPECT_EQ(fake::countCalls("cuMemFree_v2"), frees);
  expectToWork("native");

  fake::holdStreams(false);
  EXPECT_TRUE(comesTrue([&] {
    try {
      return repeat().toVector<int64_t>()[0] == 15;
    } catch (const DeviceError &) {
      return false;
    }
  }));
}

TEST_F(CudaEndlessTest, OtherCallsCanBeInterruptedAndTheItemGoesOn) {
  Event endless = startEndlessItem();
  {
    WaitObserver observer([](Progress) { throw Interrupt(); });
    EXPECT_THROW(Array::zeros({1}, DType::I64, "cuda"), Interrupt);
    // This needs a second stream, with its pinned memory.
    EXPECT_THROW(terms.toVector<int64_t>(), Interrupt);
    EXPECT_THROW(scale(1, 1), Interrupt);
  }
  fake::holdStreams(false);
  endless.wait();
  EXPECT_EQ(result.toVector<int64_t>()[0], 15);
  expectToWork();
}

TEST_F(CudaEndlessTest, WhatIsDroppedIsFreedWhenTheItemEnds) {
  std::optional<Array> lent = Array::zeros({1}, DType::I64, "cuda");
  lendToCuda(*lent);
  std::optional<Program> other(compile({"other.mlir", source}, {"cuda-ptx"}));
  other->kernel("scale").map(1, {1}, {.on = "cuda"})[0].wait();
  Event endless = startEndlessItem();

  fake::Census before = fake::takeCensus();
  lent.reset();
  other.reset();
  EXPECT_EQ(fake::takeCensus().allocations, before.allocations);
  fake::holdStreams(false);
  endless.wait();
  EXPECT_EQ(fake::takeCensus().allocations, before.allocations - 1);
  EXPECT_EQ(fake::takeCensus().modules, before.modules - 1);
}

TEST_F(CudaEndlessTest, AnExitLeavesACompilerThatWasInterrupted) {
  // Another library's work holds up the compiler, so no launch is abandoned.
  CUctx_st *primary = nullptr;
  fake::cuDevicePrimaryCtxRetain(&primary, 0);
  fake::cuCtxPushCurrent_v2(primary);
  fake::cuMemsetD8Async(terms.memory().handle(), 0, 1, nullptr);
  fake::holdStreams(true);
  WaitObserver observer([](Progress) {
    if (fake::countCalls("cuModuleLoadDataEx") != 0)
      throw Interrupt();
  });
  EXPECT_THROW(scale(1, 1), Interrupt);
  // An exit that waited for the compiler would take twenty seconds.
  alarm(9);
}

/// A second queue, and a loop that cannot fail, so that it is its only command.
class CudaBesideEndlessTest : public CudaEndlessTest {
protected:
  CudaBesideEndlessTest() {
    launch().wait();
    // Each of these tests would otherwise fail by hanging.
    alarm(60);
  }

  Event launch() {
    return squaring.kernel("square").mapInto({squared}, 1, {3, 4},
                                             {.on = other});
  }

  /// It finds memory in the pool, which the endless item keeps it from freeing.
  Event launchWithoutMemory() {
    for (size_t streams = fake::takeCensus().streams;
         fake::takeCensus().streams == streams;) {
      endless = startEndlessItem();
      Event needingAStream = launch();
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      endItem();
      needingAStream.wait();
    }
    Array::empty({1 << 20}, DType::U8, "cuda");

    endless = startEndlessItem();
    size_t launches = fake::countCalls("cuLaunchKernel");
    fake::failCall("cuLaunchKernel", cuda::Status::OutOfMemory);
    Event event = launch();
    EXPECT_TRUE(comesTrue(
        [&] { return fake::countCalls("cuLaunchKernel") > launches; }));
    return event;
  }

  void endItem() {
    fake::holdStreams(false);
    endless.wait();
  }

  void expectInterrupt(const Event &event) {
    {
      WaitObserver observer([](Progress) { throw Interrupt(); });
      EXPECT_THROW(event.wait(), Interrupt);
    }
    endItem();
    EXPECT_EQ(result.toVector<int64_t>()[0], 15);
    expectToWork();
  }

  Program squaring = parseProgram(R"(
kybos.kernel @square(%item: i64, %first: i64, %times: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %end = scf.for %i = %zero to %times step %one iter_args(%x = %first) -> i64 : i64 {
    %square = arith.muli %x, %x : i64
    scf.yield %square : i64
  }
  kybos.return %end : i64
})");
  Queue other{Device("cuda")};
  Array squared = Array::empty({1}, DType::I64, "cuda");
  Event endless;
};

TEST_F(CudaBesideEndlessTest, ALaunchThatNeedsAStreamCanBeInterrupted) {
  endless = startEndlessItem();
  Event event = launch();
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  expectInterrupt(event);
}

TEST_F(CudaBesideEndlessTest, ALaunchThatNeedsMemoryCanBeInterrupted) {
  expectInterrupt(launchWithoutMemory());
}

TEST_F(CudaBesideEndlessTest, ALaunchThatNeedsMemoryGetsItWhenTheItemEnds) {
  Event event = launchWithoutMemory();
  size_t frees = fake::countCalls("cuMemFree_v2");
  endItem();
  event.wait();
  EXPECT_GT(fake::countCalls("cuMemFree_v2"), frees);
  EXPECT_EQ(squared.toVector<int64_t>()[0], 43046721);
}

} // namespace
