#include "Drivers/Devices.h"

using namespace kybos;
using namespace kybos::test;
using testing::Each;
using testing::ElementsAre;

namespace {

class Memories : public OnEachBackend {};
INSTANTIATE_ON_EACH_BACKEND(Memories);

/// The element at (row, column) is row * columns + column.
Array numbered(int64_t rows, int64_t columns, const Placement &on) {
  return Array::from(sequence<int32_t>(rows * columns), on)
      .reshape({rows, columns});
}

} // namespace

TEST_P(Memories, HoldMoreThanOneStagingBuffer) {
  std::vector<uint8_t> bytes((9 << 20) + 3);
  for (size_t i = 0; i < bytes.size(); i += 251)
    bytes[i] = i / 251 + 1;
  bytes.back() = 7;
  Array array = Array::from(bytes, device());
  EXPECT_TRUE(array.copy().toVector<uint8_t>() == bytes);
  EXPECT_EQ(array.slice(0, -1, {}).copy().toVector<uint8_t>()[0], 7);
  EXPECT_ERROR(array.data(), DeviceError, "cannot address");
}

TEST_P(Memories, AreReusedAndClearedAgain) {
  uint64_t handle =
      Array::from(std::vector<uint8_t>(70'001, 1), device()).memory().handle();
  Array zeros = Array::zeros({70'003}, DType::U8, device());
  EXPECT_EQ(zeros.memory().handle(), handle);
  EXPECT_THAT(zeros.toVector<uint8_t>(), Each(0));
}

TEST_P(Memories, StayApartWhenSmall) {
  std::vector<Array> arrays;
  for (int32_t i = 0; i < 300; ++i)
    arrays.push_back(Array::from(std::vector(1 + 61 * i, i), device()));
  for (int32_t i = 0; i < 300; ++i)
    ASSERT_TRUE(arrays[i].toVector<int32_t>() == std::vector(1 + 61 * i, i));
}

TEST_P(Memories, CopyViewsToAndFromEveryDevice) {
  for (const Device &other : devices())
    for (auto [from, to] : {std::pair(device(), other), {other, device()}}) {
      SCOPED_TRACE(from.filterString() + " to " + to.filterString());
      Array source = numbered(3, 4, from);
      Array target = Array::zeros({2, 6}, DType::I32, to);
      target.slice(1, {}, {}, -2)
          .copyFrom(source.slice(1, 1, {}, 2).swapAxes(0, 1));
      EXPECT_THAT(target.toVector<int32_t>(),
                  ElementsAre(0, 9, 0, 5, 0, 1, 0, 11, 0, 7, 0, 3));
      EXPECT_THAT(source.select(0, 2)
                      .slice(0, 2, {})
                      .broadcastTo({2, 2})
                      .copy(to)
                      .toVector<int32_t>(),
                  ElementsAre(10, 11, 10, 11));
      EXPECT_EQ(source.slice(0, 1, 1).copy(to).size(), 0);
    }
}

TEST_P(Memories, CopyOverlappingViews) {
  Array array = Array::from(sequence<int32_t>(5), device());
  array.slice(0, 1, {}).copyFrom(array.slice(0, {}, -1));
  EXPECT_THAT(array.toVector<int32_t>(), ElementsAre(0, 0, 1, 2, 3));
  array.copyFrom(array.slice(0, {}, {}, -1));
  EXPECT_THAT(array.toVector<int32_t>(), ElementsAre(3, 2, 1, 0, 0));
}

TEST_P(Memories, CopyViewsThatAreWideOrSparse) {
  constexpr int32_t rows = 5, columns = 1 << 20;
  Array matrix = numbered(rows, columns, device());
  matrix.select(1, 3).copyFrom(Array::from<int32_t>({-1, -2, -3, -4, -5}));
  EXPECT_THAT(matrix.slice(0, {}, {}, -2).slice(1, 2, 4).toVector<int32_t>(),
              ElementsAre(4 * columns + 2, -5, 2 * columns + 2, -3, 2, -1));

  std::vector<int32_t> expected = sequence<int32_t>(rows * columns);
  for (int32_t row = 0; row < rows; ++row)
    expected[row * columns + 3] = -1 - row;
  Array transposed = matrix.swapAxes(0, 1).copy();
  EXPECT_EQ(transposed.get({7, 2}).as<int32_t>(), 2 * columns + 7);
  EXPECT_TRUE(transposed.swapAxes(0, 1).toVector<int32_t>() == expected);
  for (const Device &other : devices())
    EXPECT_TRUE(matrix.to(other).toVector<int32_t>() == expected);
}

TEST_P(Memories, CopyViewsOfManyAxesAndOfEachWidth) {
  auto turn = [](const Device &on, DType dtype) {
    std::vector<uint8_t> bytes(720 * sizeOf(dtype));
    for (size_t i = 0; i < bytes.size(); ++i)
      bytes[i] = i * 7 + i / 256;
    Array::fromHost(std::as_bytes(std::span(bytes)), {2, 3, 4, 5, 6}, dtype, on)
        .swapAxes(0, 3)
        .swapAxes(1, 4)
        .slice(2, {}, {}, -1)
        .copy()
        .read(std::as_writable_bytes(std::span(bytes)));
    return bytes;
  };
  for (DType dtype : {DType::U8, DType::I16, DType::F32, DType::I64})
    EXPECT_TRUE(turn(device(), dtype) == turn(Device("native"), dtype))
        << toString(dtype);
}

TEST_P(Memories, CopyAViewOfMoreElementsThanOneDispatchHolds) {
  constexpr int32_t count = (1 << 24) + 5;
  std::vector<uint8_t> bytes(count);
  for (int32_t i = 0; i < count; i += 251)
    bytes[i] = i / 251 + 1;
  Array reversed = Array::from(bytes, device()).slice(0, {}, {}, -1).copy();
  EXPECT_TRUE(std::ranges::equal(reversed.toVector<uint8_t>(),
                                 std::vector(bytes.rbegin(), bytes.rend())));
}

TEST_P(Memories, OutliveTheirArraysWhileWorkIsInFlight) {
  constexpr int64_t count = 50'000;
  Queue queue(device());
  std::atomic<bool> isHeld{true};
  queue.submit([&] { isHeld.wait(true); });
  std::vector<Array> results, bystanders;
  for (int32_t i = 0; i < 8; ++i) {
    Array dropped = Array::from(std::vector(count, i), device());
    kernel("increment").launch(count, {dropped}, {.on = queue});
    results.push_back(dropped.copy(queue));
    kernel("low_word").map(count, {}, {.on = queue});
    bystanders.push_back(Array::zeros({count}, DType::I32, device()));
  }
  isHeld = false;
  isHeld.notify_one();
  for (int32_t i = 0; i < 8; ++i) {
    EXPECT_TRUE(results[i].toVector<int32_t>() == std::vector(count, i + 1));
    EXPECT_TRUE(bystanders[i].toVector<int32_t>() == std::vector(count, 0));
  }
}

TEST_P(Memories, AreRefusedWithTheLimitNamed) {
  Generator generator(1);
  EXPECT_THAT(
      [&] {
        kernel("normal").map(int64_t{1} << 44, {}, {generator, device()});
      },
      testing::ThrowsMessage<OutOfMemoryError>(testing::ContainsRegex(
          "limit for one array is [0-9]+ bytes .(maxMemoryAllocationSize|the "
          "size of its memory|maxBufferSize|CL_DEVICE_MAX_MEM_ALLOC_SIZE)")));
  EXPECT_EQ(generator.getState(), Generator(1).getState());
  EXPECT_THAT(kernel("iota").map(2, {}, there())[0].toVector<int64_t>(),
              ElementsAre(0, 1));
  EXPECT_NO_THROW(device().defaultQueue().wait());
}

TEST_P(Memories, HoldAGibibyte) {
  if (!std::getenv("KYBOS_FULL_TESTS"))
    GTEST_SKIP() << "slow: set KYBOS_FULL_TESTS=1";
  constexpr int64_t count = 1 << 28;
  Array array = kernel("low_word").map(count, {}, there())[0];
  kernel("increment").launch(count, {array});
  std::vector<int32_t> values = array.toVector<int32_t>();
  int64_t wrong = 0;
  for (int64_t i = 0; i < count; ++i)
    wrong += values[i] != i + 1;
  EXPECT_EQ(wrong, 0);
}
