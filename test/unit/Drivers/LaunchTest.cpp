#include "Drivers/Common/ChunkPacer.h"
#include "Drivers/Devices.h"

#include <cmath>

using namespace kybos;
using namespace kybos::test;
using detail::ChunkPacer;
using testing::ElementsAre;

namespace {

class Launches : public OnEachBackend {};
INSTANTIATE_ON_EACH_BACKEND(Launches);

/// `@iterate` of kernels.mlir.
int32_t iterate(uint32_t x, uint32_t steps) {
  for (uint32_t step = 0; step < steps; ++step)
    x = (x * x + 12345) ^ step;
  return static_cast<int32_t>(x);
}

std::vector<uint32_t> normalBits(const Kernel &normal, const Placement &on) {
  Array values = normal.map(1000, {}, {Generator(7), on})[0];
  EXPECT_EQ(values.device(), on.queue()->device());
  return values.reinterpret(DType::U32).toVector<uint32_t>();
}

} // namespace

TEST(ChunkPacer, FollowsTheCostOfAnItem) {
  for (double secondsPerItem : {1e-12, 1e-8, 1e-6, 1e-2}) {
    ChunkPacer pacer(4096);
    EXPECT_EQ(pacer.items(), 4096);
    for (int chunk = 0; chunk < 6; ++chunk) {
      int64_t items = pacer.items();
      pacer.record(items, ChunkPacer::Seconds(items * secondsPerItem));
      EXPECT_LE(pacer.items(), items * 16);
      EXPECT_EQ(pacer.items() % kybos::abi::workgroupSize, 0);
    }
    double wanted =
        std::clamp<double>(0.02 / secondsPerItem, 4096, ChunkPacer::maxItems);
    EXPECT_LE(pacer.items(), wanted);
    EXPECT_GE(pacer.items(), wanted - 4096);
  }
}

TEST(ChunkPacer, ShrinksAtOnceButNotForARemainder) {
  ChunkPacer pacer(256, 1 << 20);
  pacer.record(3, ChunkPacer::Seconds(1e-4));
  EXPECT_EQ(pacer.items(), 1 << 20);
  pacer.record(1 << 20, ChunkPacer::chunkTime * 16);
  EXPECT_EQ(pacer.items(), 1 << 16);
}

TEST_P(Launches, CompileOnceForEachDevice) {
  // A name of its own keeps the disk cache from answering.
  std::string source = R"(
    kybos.kernel @normal(%item: i64, %rng: !kybos.rng) -> f32 {
      %z, %next = kybos.rng.normal %rng : f32
      kybos.return %z : f32
    })";
  auto now = std::chrono::system_clock::now().time_since_epoch().count();
  Kernel normal = parseProgram(source, std::to_string(now)).kernel("normal");
  JitStatistics before = getJitStatistics();
  std::vector<uint32_t> first = normalBits(normal, device());
  EXPECT_EQ(normalBits(normal, "native"), first);
  EXPECT_EQ(normalBits(normal, Queue(device())), first);
  EXPECT_EQ(getJitStatistics().compilations - before.compilations, 2U);
  EXPECT_EQ(getJitStatistics().cacheHits, before.cacheHits);
}

TEST_P(Launches, MapInChunksFromAnyItem) {
  constexpr int64_t first = (int64_t{1} << 40) + 3, count = 300'001;
  Items items = Items::range(first, first + count);
  EXPECT_TRUE(kernel("iota").map(items, {}, there())[0].toVector<int64_t>() ==
              sequence(count, first));
}

TEST_P(Launches, SumMoreItemsThanOneDispatchHolds) {
  constexpr int64_t count = kybos::abi::maxDispatchItems + 1000;
  EXPECT_EQ(kernel("iota").sum(count, {}, there())[0].toInteger(),
            count * (count - 1) / 2);
}

TEST_P(Launches, SumMoreItemsThanTheTotalsHold) {
  if (!std::getenv("KYBOS_FULL_TESTS"))
    GTEST_SKIP() << "slow: set KYBOS_FULL_TESTS=1";
  constexpr int64_t count = kybos::abi::Reduction::maxRows + 1000;
  Estimate mean = kernel("low_word").mean(count, {}, there())[0];
  EXPECT_EQ(mean.count(), count);
  EXPECT_EQ(mean.sum().toInteger(), count * (count - 1) / 2);
}

TEST_P(Launches, AverageEachColumn) {
  constexpr int64_t count = 400'001;
  std::vector<Estimate> means = kernel("item_and_row").mean(count, {}, there());
  ASSERT_EQ(means.size(), 3U);
  EXPECT_EQ(means[0].value(), 200'000);
  EXPECT_EQ(means[1].value(), 1);
  EXPECT_EQ(means[2].value(), -200'000);
  // The variance of 0, 1, ..., n - 1 is n (n + 1) / 12.
  EXPECT_DOUBLE_EQ(means[2].standardError(), std::sqrt((count + 1) / 12.0));
  EXPECT_EQ(means[1].standardError(), 0);
}

TEST_P(Launches, TakeManyArgumentsAndHostOperands) {
  std::vector<int32_t> host = sequence<int32_t>(6);
  Array b = Array::from(sequence<int32_t>(6, 10), device()).reshape({3, 2});
  Array sums = kernel("add_rows")
                   .map(3, {Array::wrap(host.data(), {2, 3}, DType::I32),
                            b.swapAxes(0, 1)})[0];
  EXPECT_THAT(sums.toVector<int32_t>(), ElementsAre(14, 17, 20));
}

TEST_P(Launches, SeeHostOperandsThatOverlapAsOneMemory) {
  for (const Device &on : {device(), Device("native")}) {
    std::vector<int32_t> host{10, 20, 30, 40, 50, 60};
    auto from = [&](int64_t first) {
      return Array::wrap(&host[first], {6 - first}, DType::I32);
    };
    kernel("write_both").launch(2, {from(1), from(2), from(1)}, {.on = on});
    EXPECT_THAT(host, ElementsAre(10, 1, 1, 40, 51, 61));
  }
}

TEST_P(Launches, FailAtTheLowestItemOfALaterChunk) {
  Kernel failing = kernel("fail_from");
  EXPECT_ERROR(failing.sum(1'000'000, {123'457}, there()), LaunchError,
               "123457 is too high, in item 123457");
  // By then a chunk holds several dispatches.
  for (int64_t lowest : {20'000'003, 21'500'000, 23'000'000, 40'000'000})
    EXPECT_ERROR(failing.sum(100'000'000, {lowest}, there()), LaunchError,
                 "is too high, in item " + std::to_string(lowest));
  EXPECT_EQ(failing.sum(4, {4}, there())[0].toInteger(), 6);
}

TEST_P(Launches, ReportProgressAndStopWhenCancelled) {
  struct Interrupt {};
  constexpr int64_t endless = int64_t{1} << 50;
  // A wait for the driver's compiler has no items to report.
  kernel("spin").sum(1, {1000}, there());
  {
    WaitObserver observer([&](Progress progress) {
      EXPECT_EQ(progress.total, endless);
      if (progress.done > 0)
        throw Interrupt();
    });
    EXPECT_THROW(kernel("spin").sum(endless, {1000}, there()), Interrupt);
  }
  EXPECT_EQ(kernel("spin").sum(1, {1000}, there())[0].toInteger(),
            iterate(0, 1000));
}

TEST_P(Launches, ThatShareAWaitFailAsTheyWouldAlone) {
  Queue queue(device());
  LaunchOptions here{.on = queue};
  Array values = Array::zeros({4}, DType::I32, device());
  Array others = Array::zeros({4}, DType::I32, device());
  // The first launches tell the driver that these are short.
  for (int i = 0; i < 3; ++i)
    kernel("increment").launch(4, {values}, here).wait();

  std::atomic<bool> isHeld{true};
  queue.submit([&] { isHeld.wait(true); });
  Event before = kernel("increment").launch(4, {values}, here);
  Event failing =
      kernel("increment").launch(Items::range(3, 6), {values}, here);
  Event apart = kernel("increment").launch(4, {others}, here);
  Event after = kernel("increment").launch(4, {values}, here);
  isHeld = false;
  isHeld.notify_one();
  EXPECT_NO_THROW(before.wait());
  EXPECT_ERROR(failing.wait(), LaunchError, "in item 4");
  EXPECT_NO_THROW(apart.wait());
  EXPECT_ERROR(after.wait(), LaunchError, "in item 4");
  EXPECT_THAT(values.toVector<int32_t>(), ElementsAre(4, 4, 4, 5));
  EXPECT_THAT(others.toVector<int32_t>(), ElementsAre(1, 1, 1, 1));
}

TEST_P(Launches, RunFromManyThreads) {
  std::vector<std::jthread> threads;
  for (int64_t first : {0, 1000, 2000, 3000})
    threads.emplace_back([first, queue = Queue(device())] {
      for (int64_t count = 1; count < 40; ++count) {
        Items items = Items::range(first, first + count);
        EXPECT_EQ(
            kernel("iota").map(items, {}, {.on = queue})[0].toVector<int64_t>(),
            sequence(count, first));
      }
    });
}

TEST_P(Launches, RunLongLoopsOrNameTheLimit) {
  auto spin = [&](int32_t steps) {
    return kernel("spin")
        .map(Items::range(5, 7), {steps}, there())[0]
        .toVector<int32_t>();
  };
  // Not every version of lavapipe has the limit.
  if (device().properties().details.at("driver").starts_with(
          "llvmpipe Mesa 22."))
    EXPECT_ERROR(spin(70'000), DeviceError,
                 "in item 5: lavapipe's limit is 65535 iterations");
  else
    EXPECT_THAT(spin(70'000),
                ElementsAre(iterate(5, 70'000), iterate(6, 70'000)));
  EXPECT_THAT(spin(65'000),
              ElementsAre(iterate(5, 65'000), iterate(6, 65'000)));
}

TEST_P(Launches, RunNeighboursWhoseLoopsAreTooLongOnlyTogether) {
  constexpr int32_t count = 3000;
  std::vector<int32_t> steps(2 * count, 3);
  for (int32_t item : {8, 2400})
    steps[2 * item] = steps[2 * item + 3] = 40'000;
  std::vector<int32_t> expected;
  for (int32_t item = 0; item < count; ++item)
    expected.push_back(
        iterate(iterate(item, steps[2 * item]), steps[2 * item + 1]));

  Array values = Array::zeros({count}, DType::I32, device());
  Estimate mean =
      kernel("two_loops")
          .mean(count,
                {Array::from(steps, device()).reshape({count, 2}), values})[0];
  EXPECT_EQ(values.toVector<int32_t>(), expected);
  EXPECT_EQ(mean.count(), count);
  EXPECT_EQ(mean.sum().toInteger(),
            std::accumulate(expected.begin(), expected.end(), int64_t{0}));
}

TEST_P(Launches, RefuseCodeThatIsNotSpirv) {
  Kernel broken = kernelOf(
      {"broken"}, {{device().targets()[0], std::vector<std::byte>(64)}});
  EXPECT_ERROR(broken.launch(1, {}, there()), ArtifactError, "not SPIR-V");
}
