// What would cost time on a real card, counted on the double.

#include "Fixture.h"
#include "kybos/Jit/Matmul.h"

#include <numeric>

using namespace kybos;
using namespace kybos::test;
using testing::Each;

namespace {

class CudaCountsTest : public CudaDriverTest {
protected:
  /// Each wait on the host is for an event of its own.
  static size_t countWaits() { return fake::countCalls("cuEventRecord"); }
  static size_t countHostBytes() {
    return fake::countCopiedBytes(true) + fake::countCopiedBytes(false);
  }
};

TEST_F(CudaCountsTest, ASumOfWideRowsOccupiesALargeCard) {
  setenv("FAKE_CUDA_UNITS", "132", 1);
  Kernel wide = parseProgram(R"(
    kybos.kernel @wide(%item: i64) -> memref<1000xf64> {
      %row = memref.alloca() : memref<1000xf64>
      kybos.return %row : memref<1000xf64>
    })")
                    .kernel("wide");
  expectToWork();
  fake::skipKernels();
  auto sumAndListLaunches = [&] {
    fake::takeLaunches();
    wide.sum(132 * 256, {}, {.on = "cuda"});
    return fake::takeLaunches();
  };
  // With little memory to spare, it makes do with 64 MiB.
  fake::setFreeMemory(0, 80 << 20);
  EXPECT_EQ(sumAndListLaunches().at(0).blocks, 33U);

  fake::setFreeMemory(0, 1 << 30);
  std::vector<fake::LaunchRecord> launches = sumAndListLaunches();
  ASSERT_EQ(launches.size(), 2U);
  EXPECT_EQ(launches[0].blocks, 132U);
  EXPECT_EQ(launches[1].entry, "kybos_sum_f64");
  EXPECT_GE(launches[1].blocks, 132U * 4);
  EXPECT_EQ(launches[1].localBytes, 0U);
  EXPECT_GT(launches[1].sharedBytes, 0U);
}

TEST_F(CudaCountsTest, ALaunchThatCanFailWaitsOnce) {
  Array counts = Array::zeros({100}, DType::I32, "cuda");
  program.kernel("count").launch(100, {counts}).wait();
  size_t before = countWaits();
  program.kernel("count").launch(100, {counts}).wait();
  EXPECT_EQ(countWaits() - before, 1U);
}

TEST_F(CudaCountsTest, LaunchesThatAreQueuedShareAWait) {
  Array counts = Array::zeros({8}, DType::I32, "cuda");
  Kernel count = program.kernel("count");
  count.launch(8, {counts}).wait();
  Queue queue = counts.device().defaultQueue();
  std::atomic<bool> isHeld{true};
  queue.submit([&] { isHeld.wait(true); });
  for (int i = 0; i < 200; ++i)
    count.launch(8, {counts});
  size_t before = countWaits();
  isHeld = false;
  isHeld.notify_one();
  queue.wait();
  // It is 2 or 3, unless the machine is so busy that launches seem long.
  EXPECT_LT(countWaits() - before, 50U);
  EXPECT_THAT(counts.toVector<int32_t>(), Each(201));
}

TEST_F(CudaCountsTest, ThePaceOutlastsANewScalarAndAnArrayThatIsRead) {
  Array terms = Array::from<int64_t>({3}, "cuda");
  expectToWork();
  fake::skipKernels();
  auto countChunks = [&](int64_t times) {
    fake::takeLaunches();
    program.kernel("repeat").map(100'000, {terms, times})[0].wait();
    return fake::takeLaunches().size();
  };
  EXPECT_GE(countChunks(1000), 3U);
  // The clock decides, so a busy machine may need many tries.
  size_t fewest = SIZE_MAX;
  for (int64_t times = 1001; times < 1300 && fewest > 1; ++times)
    fewest = std::min(fewest, countChunks(times));
  EXPECT_EQ(fewest, 1U);
  EXPECT_GE(countChunks(1'000'000'000), 3U);
}

TEST_F(CudaCountsTest, HostCopiesArePinned) {
  std::vector<int32_t> values(3 << 20);
  std::iota(values.begin(), values.end(), 0);
  size_t bytes = values.size() * sizeof(int32_t);
  EXPECT_TRUE(Array::from(values, "cuda").toVector<int32_t>() == values);
  EXPECT_EQ(fake::countCopiedBytes(false), 0U);
  EXPECT_EQ(fake::countCopiedBytes(true), 2 * bytes);
  EXPECT_EQ(fake::countCalls("cuMemHostAlloc"), 1U);
}

TEST_F(CudaCountsTest, StridedCopiesStayOnTheDevice) {
  auto shuffle = [](const char *device, DType dtype) {
    std::vector<std::byte> bytes(720 * sizeOf(dtype));
    for (size_t i = 0; i < bytes.size(); ++i)
      bytes[i] = static_cast<std::byte>(i * 7 + i / 256);
    Array all = Array::fromHost(bytes, {2, 3, 4, 5, 6}, dtype, device);
    size_t before = countHostBytes();
    Array turned =
        all.swapAxes(0, 3).swapAxes(1, 4).slice(2, {}, {}, -1).copy();
    turned.slice(0, 1, {}).copyFrom(turned.slice(0, {}, -1));
    turned.select(1, 2).copyFrom(all.select(0, 1)
                                     .select(0, 0)
                                     .select(2, 3)
                                     .swapAxes(0, 1)
                                     .insertAxis(2)
                                     .insertAxis(3)
                                     .broadcastTo({5, 4, 2, 3}));
    turned.wait();
    EXPECT_EQ(countHostBytes(), before);
    turned.read(bytes);
    return bytes;
  };
  for (DType dtype : {DType::U8, DType::I16, DType::F32, DType::I64})
    EXPECT_TRUE(shuffle("cuda", dtype) == shuffle("native", dtype))
        << toString(dtype);
}

TEST_F(CudaCountsTest, ABroadcastOperandTravelsOnce) {
  int64_t term = 5;
  Array terms = Array::wrap(&term, {1}, DType::I64).broadcastTo({1LL << 40});
  expectToWork();
  size_t before = countHostBytes();
  Array sums = program.kernel("repeat").map(1, {terms, 2}, {.on = "cuda"})[0];
  EXPECT_EQ(sums.toVector<int64_t>()[0], 10);
  EXPECT_LT(countHostBytes() - before, 1000U);
}

TEST_F(CudaCountsTest, ProductsRunInTilesAndKeepTheirBits) {
  auto multiply = [](const char *device) {
    std::vector<float> values(2 * 70 * 37);
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = 1.0F / static_cast<float>(i % 97 + 1) - 0.05F;
    Array a = Array::from(values, device).reshape({2, 70, 37});
    Array product = matmul(a, a.select(0, 1).slice(0, 3, {}).swapAxes(0, 1));
    return product.reinterpret(DType::U32).toVector<uint32_t>();
  };
  EXPECT_TRUE(multiply("cuda") == multiply("native"));
  fake::LaunchRecord last = fake::takeLaunches().back();
  EXPECT_EQ(last.entry, "kybos_tiles");
  EXPECT_EQ(last.blocks, 2U * 2 * 2);
  EXPECT_EQ(last.sharedBytes, sizeof(float) * 2 * 64 * 16);
  EXPECT_EQ(last.localBytes, 0U);
}

} // namespace
