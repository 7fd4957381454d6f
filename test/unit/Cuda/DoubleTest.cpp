// The double is only worth having if it notices each broken rule.

#include "Double/Double.h"

#include <gmock/gmock.h>
#include <numeric>
#include <thread>

using namespace fake;
using testing::HasSubstr;

namespace {

constexpr const char *header = ".version 6.0 .target sm_60 .address_size 64\n";

/// Thread t of block b stores its number at `out[t + 32 b]`.
constexpr const char *numbering = R"(
.visible .entry number(.param .u64 out) .maxntid 32 {
  .reg .b32 %r<3>;
  .reg .b64 %rd<2>;
  ld.param.b64 %rd0, [out];
  mov.u32 %r0, %tid.x;
  mov.u32 %r1, %ctaid.x;
  mad.lo.s32 %r2, %r1, 32, %r0;
  mad.wide.u32 %rd1, %r2, 4, %rd0;
  st.global.b32 [%rd1], %r2;
})";

#define EXPECT_OK(call) EXPECT_EQ(call, Status::Success)
#define EXPECT_CAUGHT(call, status, rule)                                      \
  do {                                                                         \
    EXPECT_EQ(call, Status::status);                                           \
    EXPECT_THAT(violations.take(), HasSubstr(rule));                           \
  } while (false)

class DoubleTest : public testing::Test {
protected:
  static constexpr size_t count = 64, bytes = count * sizeof(int);

  void SetUp() override {
    setenv("FAKE_CUDA_DEVICES", "8.6,6.1", 1);
    EXPECT_OK(cuInit(0));
    EXPECT_OK(cuDevicePrimaryCtxRetain(&context, 0));
    EXPECT_OK(cuCtxPushCurrent_v2(context));
    EXPECT_OK(cuStreamCreate(&stream, NonBlockingStream));
    EXPECT_OK(cuEventCreate(&event, UntimedEvent));
    EXPECT_OK(cuMemAlloc_v2(&memory, bytes));
    EXPECT_OK(load(numbering));
    EXPECT_OK(cuModuleGetFunction(&function, module, "number"));
  }

  Status load(const std::string &text) {
    return cuModuleLoadDataEx(&module, (header + text).c_str(), 0, nullptr,
                              nullptr);
  }
  Status launch(unsigned blocks, unsigned threads, Address out) {
    void *argument = &out;
    return cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, stream,
                          &argument, nullptr);
  }
  Status download() {
    return cuMemcpyDtoHAsync_v2(values.data(), memory, bytes, stream);
  }
  void pushOtherContext() {
    CUctx_st *other = nullptr;
    EXPECT_OK(cuDevicePrimaryCtxRetain(&other, 1));
    EXPECT_OK(cuCtxPushCurrent_v2(other));
  }

  Violations violations;
  CUctx_st *context = nullptr;
  CUstream_st *stream = nullptr;
  CUevent_st *event = nullptr;
  CUmod_st *module = nullptr;
  CUfunc_st *function = nullptr;
  Address memory = 0;
  std::vector<int> values = std::vector<int>(count, -1);
};

TEST(DoubleStartTest, NeedsInitialization) {
  Violations violations;
  int devices = 0;
  EXPECT_CAUGHT(cuDeviceGetCount(&devices), NotInitialized, "cuInit must");
  EXPECT_CAUGHT(cuInit(1), InvalidValue, "flags must be 0");
}

TEST(DoubleStartTest, AbortsUnlessViolationsAreCollected) {
  EXPECT_DEATH(cuMemFree_v2(0), "misused: cuMemFree_v2: cuInit must");
}

TEST_F(DoubleTest, RunsWorkOnlyWhenItIsAwaited) {
  EXPECT_OK(launch(2, 32, memory));
  EXPECT_OK(download());
  EXPECT_THAT(values, testing::Each(-1));
  EXPECT_EQ(takeCensus().pending, 2U);

  EXPECT_OK(cuStreamSynchronize(stream));
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  EXPECT_EQ(values, numbers);
  EXPECT_EQ(takeCensus().pending, 0U);
  EXPECT_EQ(violations.take(), "");
}

TEST_F(DoubleTest, AnEventCoversOnlyEarlierWork) {
  EXPECT_OK(cuMemsetD8Async(memory, 0, bytes, stream));
  EXPECT_OK(cuEventRecord(event, stream));
  EXPECT_OK(download());
  EXPECT_EQ(cuEventQuery(event), Status::NotReady);
  EXPECT_OK(cuEventSynchronize(event));
  EXPECT_OK(cuEventQuery(event));
  EXPECT_THAT(values, testing::Each(-1));
}

TEST_F(DoubleTest, AStreamWaitsForAnEventOfAnother) {
  CUstream_st *other = nullptr;
  EXPECT_OK(cuStreamCreate(&other, NonBlockingStream));
  EXPECT_OK(cuMemsetD8Async(memory, 0, bytes, other));
  EXPECT_OK(cuEventRecord(event, other));
  EXPECT_OK(cuMemsetD8Async(memory, 1, bytes, other));
  EXPECT_OK(cuStreamWaitEvent(stream, event, 0));
  EXPECT_OK(download());
  EXPECT_OK(cuStreamSynchronize(stream));
  EXPECT_THAT(values, testing::Each(0));
}

TEST_F(DoubleTest, WarpsSeeEachOthersStoresOnlyPastABarrier) {
  auto exchange = [&](const std::string &barrier) {
    EXPECT_OK(load(R"(.visible .entry swap(.param .u64 out) {
      .reg .b32 %r<2>;
      .reg .b64 %rd<3>;
      .shared .align 4 .b8 slots[256];
      ld.param.b64 %rd0, [out];
      mov.u32 %r0, %tid.x;
      mov.b64 %rd1, slots;
      mad.wide.u32 %rd2, %r0, 4, %rd1;
      st.shared.b32 [%rd2], %r0;)" +
                   barrier + R"(
      xor.b32 %r1, %r0, 32;
      mad.wide.u32 %rd2, %r1, 4, %rd1;
      ld.shared.b32 %r1, [%rd2];
      mad.wide.u32 %rd2, %r0, 4, %rd0;
      st.global.b32 [%rd2], %r1;
    })"));
    EXPECT_OK(cuModuleGetFunction(&function, module, "swap"));
    EXPECT_OK(launch(1, 64, memory));
    EXPECT_OK(download());
    EXPECT_OK(cuStreamSynchronize(stream));
    return values[0] == 32 && values[32] == 0;
  };
  EXPECT_TRUE(exchange("bar.sync 0;"));
  EXPECT_FALSE(exchange(""));
}

TEST_F(DoubleTest, StreamsDoNotWaitForEachOther) {
  CUstream_st *other = nullptr;
  EXPECT_OK(cuStreamCreate(&other, NonBlockingStream));
  EXPECT_OK(cuMemsetD8Async(memory, 0, bytes, other));
  EXPECT_OK(download());
  EXPECT_OK(cuStreamSynchronize(stream));
  EXPECT_THAT(values, testing::Each(static_cast<int>(0xCDCDCDCD)));
}

TEST_F(DoubleTest, NeedsACurrentContextOnEachThread) {
  std::thread([&] {
    EXPECT_CAUGHT(cuMemAlloc_v2(&memory, 1), InvalidContext, "no current");
    EXPECT_CAUGHT(cuCtxPopCurrent_v2(nullptr), InvalidContext, "no current");
    EXPECT_CAUGHT(cuCtxPushCurrent_v2(nullptr), InvalidContext, "retained");
  }).join();
  EXPECT_CAUGHT(cuDevicePrimaryCtxRetain(&context, 2), InvalidDevice,
                "no such");
}

TEST_F(DoubleTest, KeepsContextsApart) {
  pushOtherContext();
  EXPECT_CAUGHT(cuStreamSynchronize(stream), InvalidHandle, "another context");
  EXPECT_CAUGHT(cuEventQuery(event), InvalidHandle, "another context");
  EXPECT_OK(cuStreamCreate(&stream, NonBlockingStream));
  EXPECT_CAUGHT(launch(1, 32, memory), InvalidHandle, "another context");
  EXPECT_CAUGHT(download(), InvalidValue, "of this context");
}

TEST_F(DoubleTest, RefusesDestroyedHandles) {
  EXPECT_OK(cuModuleUnload(module));
  EXPECT_CAUGHT(launch(1, 32, memory), InvalidHandle, "was unloaded");
  EXPECT_OK(cuEventDestroy_v2(event));
  EXPECT_CAUGHT(cuEventRecord(event, stream), InvalidHandle, "destroyed");
  EXPECT_OK(cuStreamDestroy_v2(stream));
  EXPECT_CAUGHT(download(), InvalidHandle, "destroyed");
}

TEST_F(DoubleTest, ChecksRanges) {
  Address none = 0;
  EXPECT_CAUGHT(cuMemAlloc_v2(&none, 0), InvalidValue, "size is 0");
  EXPECT_CAUGHT(cuMemsetD8Async(memory + 1, 0, bytes, stream), InvalidValue,
                "not inside");
  EXPECT_CAUGHT(cuMemcpyHtoDAsync_v2(memory - 1, values.data(), 1, stream),
                InvalidValue, "not inside");
  EXPECT_CAUGHT(cuMemcpyDtoDAsync_v2(memory, memory + 4, 8, stream),
                InvalidValue, "overlap");
  EXPECT_CAUGHT(cuMemFree_v2(memory + 4), InvalidValue, "no live allocation");
  EXPECT_OK(cuMemFree_v2(memory));
  EXPECT_CAUGHT(cuMemFree_v2(memory), InvalidValue, "no live allocation");
  EXPECT_CAUGHT(download(), InvalidValue, "not inside");
}

TEST_F(DoubleTest, ChecksLaunchLimits) {
  EXPECT_CAUGHT(launch(0, 32, memory), InvalidValue, "a grid has");
  EXPECT_CAUGHT(launch(1U << 31, 32, memory), InvalidValue, "a grid has");
  EXPECT_CAUGHT(launch(1, 33, memory), InvalidValue, "larger than the kernel");
  EXPECT_CAUGHT(
      cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, nullptr, nullptr),
      InvalidValue, "argument is missing");
  EXPECT_EQ(load(".entry big(.param .b8 all[4097]) { ret; }"),
            Status::InvalidPtx);
}

TEST_F(DoubleTest, CatchesAFreeUnderAPendingCopy) {
  EXPECT_OK(download());
  EXPECT_OK(cuMemFree_v2(memory));
  EXPECT_CAUGHT(cuStreamSynchronize(stream), IllegalAddress, "was freed");
}

TEST_F(DoubleTest, CatchesAFreeUnderAPendingKernel) {
  EXPECT_OK(launch(1, 32, memory));
  EXPECT_OK(cuMemFree_v2(memory));
  EXPECT_CAUGHT(cuStreamSynchronize(stream), IllegalAddress, "out of range");
}

TEST_F(DoubleTest, CatchesAnUnloadUnderAPendingKernel) {
  EXPECT_OK(launch(1, 32, memory));
  EXPECT_OK(cuModuleUnload(module));
  EXPECT_CAUGHT(cuStreamSynchronize(stream), LaunchFailed, "was unloaded");
}

TEST_F(DoubleTest, CatchesAMisalignedAccess) {
  EXPECT_OK(launch(1, 32, memory + 2));
  EXPECT_CAUGHT(cuStreamSynchronize(stream), IllegalAddress, "misaligned");
}

TEST_F(DoubleTest, AStrayAccessEndsOnlyItsContext) {
  EXPECT_OK(launch(2, 32, memory + 4));
  EXPECT_CAUGHT(cuStreamSynchronize(stream), IllegalAddress, "out of range");
  EXPECT_EQ(cuMemAlloc_v2(&memory, 1), Status::IllegalAddress);
  pushOtherContext();
  EXPECT_OK(cuMemAlloc_v2(&memory, 1));
}

TEST_F(DoubleTest, RefusesCodeThatItCannotRunExactly) {
  for (std::string body : {"sqrt.approx.f32 %r, %r;", "add.ftz.f32 %r, %r, %r;",
                           "mov.b32 %r, missing;", "bra nowhere;"})
    EXPECT_EQ(load(".entry f() { .reg .b32 %r; " + body + " }"),
              Status::InvalidPtx)
        << body;
  EXPECT_OK(load(".entry f() { .reg .b32 %r; sqrt.rn.f32 %r, %r; }"));
}

TEST_F(DoubleTest, CountsWhatLeaks) {
  EXPECT_EQ(takeCensus(), (Census{1, 1, 1, 1, 1, 0}));
  EXPECT_OK(cuMemFree_v2(memory));
  EXPECT_OK(cuStreamDestroy_v2(stream));
  EXPECT_OK(cuEventDestroy_v2(event));
  EXPECT_OK(cuModuleUnload(module));
  EXPECT_EQ(takeCensus(), Census{.contexts = 1});
}

TEST_F(DoubleTest, IsUselessInAForkedChild) {
  EXPECT_EXIT(
      {
        bool fails = cuInit(0) == Status::NotInitialized;
        _exit(fails ? 7 : 0);
      },
      testing::ExitedWithCode(7), "");
}

} // namespace
