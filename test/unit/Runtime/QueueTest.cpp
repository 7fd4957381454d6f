#include "Runtime/Fakes.h"

using namespace kybos;
using namespace kybos::test;
using testing::ElementsAre;

static void failFrom700(Frame &frame, int64_t item) {
  // Gives higher items the time to fail first.
  if (item == 700)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  if (item >= 700)
    frame.failure = {item, 0, {-item}};
}

static Kernel endless(std::atomic<bool> &hasStarted) {
  return fake({.parameters = {vectorOf("values", true)}},
              [&](Frame &frame, int64_t item) {
                hasStarted = true;
                while (item < *frame.stopAt)
                  std::this_thread::yield();
              });
}

TEST(Queue, RaisesTheLowestFailureAndGoesOn) {
  Kernel kernel = fake({.results = {{DType::I64}}}, failFrom700);
  LaunchOptions options{.on = queueWith(4)};
  const char *message = "walk.py:14:12: index -700 is bad, in item 700";
  EXPECT_ERROR(kernel.sum(1L << 40, {}, options), LaunchError, message);
  Array result = kernel.map(100000, {}, options)[0];
  Array copy = result.copy(queueWith(1));
  EXPECT_ERROR(copy.get({0}), LaunchError, message);
  EXPECT_NO_THROW(options.on.queue()->wait());
  EXPECT_ERROR(result.get({0}), LaunchError, message);
  EXPECT_EQ(iota().sum(4, {}, options)[0].str(), "6");
}

TEST(Queue, RaisesAWritersFailureOnce) {
  Kernel kernel = fake({.parameters = {vectorOf("values", true)}}, failFrom700);
  Array values = Array::zeros({1}, DType::I64);
  Scope scope(queueWith(2));
  kernel.launch(701, {values});
  increment().launch(1, {values});
  EXPECT_THROW(scope.queue().wait(), LaunchError);
  increment().launch(1, {values});
  EXPECT_EQ(values.get({0}).as<int>(), 1);
  kernel.launch(701, {values});
  EXPECT_THROW(scope.exit(), LaunchError);
  EXPECT_FALSE(isInDeviceContext());
  EXPECT_NO_THROW(scope.queue().wait());
}

TEST(Queue, EventsOrderQueues) {
  Queue first = queueWith(1), second = queueWith(1);
  std::vector<int> order;
  Event start = first.record();
  first.submit([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    order.push_back(1);
  });
  second.waitFor(first.record());
  Event end = second.submit([&] { order.push_back(2); });
  EXPECT_GE(end.secondsSince(start), 0.01);
  EXPECT_THAT(order, ElementsAre(1, 2));
  EXPECT_ERROR(first.submit([&] { first.wait(); }).wait(), Error,
               "cannot wait");
}

TEST(Queue, CancelsAndInterrupts) {
  std::atomic<bool> hasStarted{false};
  Kernel kernel = endless(hasStarted);
  Array values = Array::zeros({1}, DType::I64);
  Event event = kernel.launch(1000, {values});
  event.cancel();
  EXPECT_THROW(event.wait(), CancelledError);

  WaitObserver observer([&](Progress progress) {
    if (progress.total == 1000 && hasStarted)
      throw std::logic_error("interrupted");
  });
  kernel.launch(1000, {values});
  kernel.launch(1000, {values});
  EXPECT_THROW(values.get({0}), std::logic_error);
  increment().launch(1, {values});
  EXPECT_EQ(values.get({0}).as<int>(), 1);
  EXPECT_NO_THROW(getCurrentQueue().wait());
}

#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define KYBOS_THREAD_SANITIZER
#endif
#endif

struct Fork : testing::Test {
#if defined(__SANITIZE_THREAD__) || defined(KYBOS_THREAD_SANITIZER)
  void SetUp() override {
    GTEST_SKIP() << "ThreadSanitizer cannot start threads after a fork";
  }
#endif
};

TEST_F(Fork, DuringALaunch) {
  std::atomic<bool> hasStarted{false};
  Kernel kernel = iota();
  Array values = Array::zeros({1}, DType::I64);
  Event event = endless(hasStarted).launch(1000, {values});
  Array queued = kernel.map(3)[0];
  while (!hasStarted)
    std::this_thread::yield();
  EXPECT_TRUE(holdsInFork([&] {
    EXPECT_EQ(kernel.sum(100001)[0].str(), "5000050000");
    EXPECT_THAT(queued.toVector<int64_t>(), ElementsAre(0, 1, 2));
    EXPECT_ERROR(values.get({0}), CancelledError, "forked");
    return !HasFailure();
  }));
  event.cancel();
  EXPECT_THROW(getCurrentQueue().wait(), CancelledError);
}

TEST_F(Fork, WhileAnotherThreadKeepsLaunching) {
  Kernel kernel = iota();
  auto works = [&] { return kernel.sum(1001)[0].str() == "500500"; };
  ASSERT_TRUE(works());
  std::atomic<bool> isOver{false};
  std::thread other([&] {
    while (!isOver)
      ASSERT_TRUE(works());
  });
  for (int i = 0; i < 30; ++i)
    EXPECT_TRUE(holdsInFork(works));
  isOver = true;
  other.join();
}

TEST(Queue, StoppingAllWorkEndsWhatRunsAndWhatFollows) {
  inFreshProcess({}, [] {
    std::atomic<bool> hasStarted = false;
    Event running =
        endless(hasStarted).launch(1, {Array::zeros({1}, DType::I64)});
    while (!hasStarted)
      std::this_thread::yield();
    stopAllWork();
    EXPECT_THROW(running.wait(), CancelledError);
    EXPECT_THROW(iota().sum(4), CancelledError);
  });
}

TEST(Queue, ALoanTakesItsTurn) {
  Queue queue = queueWith(1);
  Array values = Array::zeros({1}, DType::I64);
  increment().launch(1, {values}, {.on = queueWith(1)});
  {
    QueueLoan loan(queue, {}, std::span(&values, 1));
    Event later = increment().launch(1, {values}, {.on = queueWith(1)});
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    *static_cast<int64_t *>(values.data()) *= 10;
    EXPECT_ERROR(later.wait(), Error, "cannot wait");
  }
  EXPECT_EQ(values.get({0}).as<int>(), 11);
}
