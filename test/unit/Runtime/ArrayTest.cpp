#include "Runtime/Fakes.h"

using namespace kybos;
using namespace kybos::test;
using testing::ElementsAre;

static Array grid() {
  return Array::from<int32_t>({0, 1, 2, 3, 4, 5}).reshape({2, 3});
}
static std::vector<int32_t> all(const Array &array) {
  return array.toVector<int32_t>();
}

TEST(Array, ViewsFollowNumPy) {
  EXPECT_THAT(all(grid().swapAxes(0, 1)), ElementsAre(0, 3, 1, 4, 2, 5));
  EXPECT_THAT(all(grid().slice(1, {}, {}, -2)), ElementsAre(2, 0, 5, 3));
  EXPECT_THAT(all(grid().slice(1, -2, 99)), ElementsAre(1, 2, 4, 5));
  EXPECT_THAT(all(grid().slice(1, {}, {}, INT64_MIN)), ElementsAre(2, 5));
  EXPECT_THAT(all(grid().select(1, -1).broadcastTo({2, 2})),
              ElementsAre(2, 5, 2, 5));
  EXPECT_EQ(grid().slice(0, 2, 2).size(), 0);
  EXPECT_EQ(grid().slice(0, 2, 2).offset(), 0);
}

TEST(Array, ElementsAndOverlappingCopies) {
  Array array = grid().reshape({6});
  array.copyFrom(array.slice(0, {}, {}, -1));
  array.slice(0, 1, {}).copyFrom(array.slice(0, {}, -1));
  array.set({-1}, 9);
  EXPECT_THAT(all(array), ElementsAre(5, 5, 4, 3, 2, 9));
  EXPECT_EQ(array.get({2}), Scalar(4));
}

TEST(Array, RefusesMisuse) {
  EXPECT_ERROR(grid().get({0, 3}), IndexError, "axis 1 (size 3)");
  EXPECT_ERROR(grid().toVector<float>(), TypeError, "i32 as f32");
  EXPECT_ERROR(grid().copyFrom(grid().swapAxes(0, 1)), ValueError, "(3, 2)");
  EXPECT_ERROR(grid().broadcastTo({2, 3}).set({0, 0}, 1), ValueError,
               "read-only");
  EXPECT_ERROR(Array::empty({-1}, DType::U8), ValueError, "negative");
  EXPECT_EQ(Array::empty(Shape(32, 1), DType::U8).rank(), 32U);
  EXPECT_ERROR(Array::empty(Shape(33, 1), DType::U8), ValueError, "at most 32");
  EXPECT_THROW(Array::empty({INT64_MAX, 2}, DType::U8), OutOfMemoryError);
  EXPECT_THROW(Array::zeros({int64_t{1} << 60}, DType::U8), OutOfMemoryError);
}

TEST(Array, HostOperandsAreDoneWhenTheCallReturns) {
  std::array<int64_t, 5> values{};
  EXPECT_TRUE(increment()
                  .launch(2, {Array::wrap(&values[4], {3}, DType::I64, {-2})})
                  .isDone());
  EXPECT_THAT(values, ElementsAre(0, 0, 1, 0, 1));
}

TEST(Array, OrdersReadersAndWritersAcrossQueues) {
  Kernel kernel = increment();
  std::array queues{queueWith(1), queueWith(2), queueWith(3)};
  Array array = Array::zeros({500}, DType::I64);
  std::vector<Array> snapshots;
  for (int step = 0; step < 200; ++step) {
    kernel.launch(500, {array}, {.on = queues[step % 3]});
    snapshots.push_back(array.copy(queues[(step + 2) % 3]));
  }
  for (int step = 0; step < 200; ++step)
    ASSERT_EQ(snapshots[step].toVector<int64_t>(),
              std::vector<int64_t>(500, step + 1));
}

TEST(Array, MayBeDroppedInFlight) {
  std::atomic<bool> mayStart{false};
  Event done;
  {
    Queue queue = queueWith(2);
    queue.submit([&] {
      while (!mayStart)
        std::this_thread::yield();
    });
    done = increment().launch(100000, {Array::zeros({100000}, DType::I64)},
                              {.on = queue});
  }
  mayStart = true;
  done.wait();
  EXPECT_EQ(done.progress().done, 100000);
}

TEST(Array, InsertsAnAxisAtEitherEnd) {
  EXPECT_THAT(grid().insertAxis(0).shape(), ElementsAre(1, 2, 3));
  EXPECT_THAT(all(grid().swapAxes(0, 1).insertAxis(2)),
              ElementsAre(0, 3, 1, 4, 2, 5));
  EXPECT_THROW(grid().insertAxis(3), IndexError);
}

TEST(Array, SharedMemoryIsOnADeviceAndCallsOnItWait) {
  std::vector<int64_t> values{1, 2, 3};
  Array shared = Array::wrap(&values.back(), {3}, DType::I64, {-1})
                     .shareWith(Device("native"));
  EXPECT_FALSE(shared.isHostOperand());
  EXPECT_TRUE(increment().launch(2, {shared}).isDone());
  EXPECT_THAT(values, ElementsAre(1, 3, 4));
  EXPECT_THROW(grid().shareWith(Device("native")), ValueError);
}
