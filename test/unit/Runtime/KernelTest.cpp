#include "Runtime/Fakes.h"

#include <cfenv>
#include <numeric>

using namespace kybos;
using namespace kybos::test;
using testing::ElementsAre;

TEST(Kernel, CoversEveryItemOnce) {
  Kernel kernel = iota();
  for (int64_t first : {0L, (1L << 31) - 9, (1L << 32) - 9, INT64_MAX - 20001})
    for (int64_t count : {0, 1, 65, 20001})
      for (unsigned threads : {1, 3}) {
        Items items = Items::range(first, first + count);
        LaunchOptions options{.on = queueWith(threads)};
        std::vector<int64_t> expected(count);
        std::iota(expected.begin(), expected.end(), first);
        EXPECT_EQ(kernel.map(items, {}, options)[0].toVector<int64_t>(),
                  expected);
        EXPECT_TRUE(kernel.sum(items, {}, options)[0].toInteger() ==
                    Int128{first} * count + count * (count - 1) / 2);
      }
}

TEST(Kernel, ReducesEveryColumn) {
  Kernel kernel = fake({.results = {{DType::Bool}, {DType::F64, 2}}},
                       [](Frame &frame, int64_t item) {
                         element<bool>(frame, 0, item) = item % 4 == 0;
                         element<double>(frame, 2, 2 * item) = item;
                         element<double>(frame, 2, 2 * item + 1) = -3;
                       });
  std::vector<double> means;
  for (const Estimate &estimate : kernel.mean(Items::range(1000, 9000)))
    means.push_back(estimate.value());
  EXPECT_THAT(means, ElementsAre(0.25, 4999.5, -3));
  EXPECT_EQ(kernel.map(Items::range(5, 8))[1].get({2, 0}), Scalar(7.0));
}

TEST(Kernel, ChecksArgumentsBeforeAdvancing) {
  std::vector<uint64_t> slots;
  Kernel kernel = fake({.name = "k",
                        .takesRng = true,
                        .parameters = {{"steps", DType::I32},
                                       {"spot", DType::F32},
                                       {"out", DType::U8, true, {2}, true}}},
                       [&](Frame &frame, int64_t) {
                         slots.assign(frame.slots, frame.slots + 4);
                       });
  Generator generator(3);
  Array out = Array::zeros({2}, DType::U8);
  auto call = [&](Arguments arguments, int64_t count = 1) {
    kernel.launch(count, std::move(arguments), {generator}).wait();
  };
  EXPECT_ERROR(call({1}), TypeError, "k(steps, spot, out)` takes 3");
  EXPECT_ERROR(call({1.5, 1, out}), TypeError, "`steps`");
  EXPECT_ERROR(call({1L << 31, 1, out}), OverflowError, "`steps`");
  EXPECT_ERROR(call({1, 1e39, out}), OverflowError, "`spot`");
  EXPECT_ERROR(call({1, 1, 1}), TypeError, "expected an array");
  EXPECT_ERROR(call({1, 1, Array::zeros({2}, DType::I8)}), TypeError, "of i8");
  EXPECT_ERROR(call({1, 1, out.reshape({1, 2})}), TypeError, "rank 1");
  EXPECT_ERROR(call({1, 1, out.slice(0, 0, 1)}), ValueError, "size 2");
  EXPECT_ERROR(call({1, 1, out.broadcastTo({2})}), ValueError, "read-only");
  EXPECT_ERROR(call({1, 1, out}, -1), ValueError, "negative");
  Items tooMany = Items::range(INT64_MAX - 1, INT64_MAX);
  ++tooMany.count;
  EXPECT_ERROR(kernel.launch(tooMany, {1, 1, out}, {generator}), OverflowError,
               "below 2^63");
  EXPECT_EQ(generator.getState().position, 0U);

  Stream stream = generator.getState().launchStream();
  call({-1L, 1.0, out});
  EXPECT_THAT(slots,
              ElementsAre(stream.seed, stream.stream, 0xFFFFFFFF, 0x3F800000));
  EXPECT_EQ(generator.getState().position, 1U);
}

TEST(Kernel, IgnoresTheCallersRounding) {
  Kernel kernel =
      fake({.results = {{DType::F64}}}, [](Frame &frame, int64_t item) {
        element<double>(frame, 0, item) = 1 + 1e-30 * item;
      });
  std::fesetround(FE_UPWARD);
  Estimate mean = kernel.mean(100000, {}, {.on = queueWith(4)})[0];
  auto rounded = Scalar(1 + 0x1p-40).as<float>();
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(mean.standardError(), 0);
  EXPECT_EQ(rounded, 1);
}

/// Native code that returns at once.
static Code emptyCode(const std::string &target) {
  std::vector<std::byte> image{std::byte{0xC3}};
  if (hostArchitecture() == "aarch64")
    image = {std::byte{0xC0}, std::byte{0x03}, std::byte{0x5F},
             std::byte{0xD6}};
  return {target, image};
}

TEST(Kernel, RunsItsOwnCodeOrSaysWhyNot) {
  Queue queue = getCurrentQueue();
  Event event = kernelOf({}, {emptyCode(queue.targets().back())}).launch(100);
  event.wait();
  EXPECT_EQ(event.progress().done, 100);
  Kernel foreign = kernelOf({}, {emptyCode("ptx")});
  EXPECT_ERROR(foreign.launch(1), NoCodeError, "has code for ptx");

  int compiles = 0;
  setOutermostOffloader("jit", [&](const Queue &) {
    return std::make_shared<FakeProvider>([&](const LaunchRequest &request) {
      ++compiles;
      return std::make_shared<const Code>(
          emptyCode(request.queue.targets()[0]));
    });
  });
  foreign.launch(1).wait();
  foreign.launch(1).wait();
  EXPECT_EQ(compiles, 1);
  setOutermostOffloader("jit", [](const Queue &) { return nullptr; });
  EXPECT_ERROR(kernelOf({}).launch(1), NoCodeError, "jit: it has no target");
  EXPECT_TRUE(removeStandingOffloader("jit"));
}

namespace {
/// Gives item i the row {i, 10 i}, from the last item to the first.
struct Deliverer : Executable {
  void run(const Launch &launch) override {
    int64_t end = launch.items.first + launch.items.count;
    for (int64_t item = end; item-- > launch.items.first;) {
      std::array row{item, 10 * item};
      launch.deliver(0, Items::range(item, item + 1), row.data());
    }
    EXPECT_ERROR(launch.deliver(1, launch.items, nullptr), IndexError,
                 "has no result 1");
    EXPECT_ERROR(launch.deliver(0, Items::range(end, end + 1), nullptr),
                 IndexError, "not all in this launch");
  }
};
} // namespace

TEST(Kernel, AnExecutableDeliversAlikeInEveryMode) {
  Kernel kernel = kernelOf({.results = {{DType::I64, 2}}});
  addStandingOffloader("rows", [](const Queue &) {
    return std::make_shared<FakeProvider>(
        [](const LaunchRequest &) { return std::make_shared<Deliverer>(); });
  });
  Items items = Items::range(2, 5);
  EXPECT_THAT(kernel.map(items)[0].toVector<int64_t>(),
              testing::ElementsAre(2, 20, 3, 30, 4, 40));
  EXPECT_EQ(kernel.sum(items)[1].toInteger(), 90);
  EXPECT_EQ(kernel.mean(items)[0].value(), 3);
  removeStandingOffloader("rows");
}
