// Memory, the order of work, events and ranges of items.

#include "Check.h"

#include <numeric>

namespace kybos::conformance {

/// A step that does not commute with another, so that the order shows.
static std::string stepKernel(const std::string &name) {
  return "kybos.kernel @" + name +
         R"((%item: i64, %state: memref<?xi64>, %k: i64) {
  %i = arith.index_cast %item : i64 to index
  %three = arith.constant 3 : i64
  %old = memref.load %state[%i] : memref<?xi64>
  %tripled = arith.muli %old, %three : i64
  %new = arith.addi %tripled, %k : i64
  memref.store %new, %state[%i] : memref<?xi64>
  kybos.return
}
)";
}

static void checkMemory(Trial &trial) {
  constexpr int64_t size = 1000;
  std::vector<int64_t> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0);
  Array array = Array::from(numbers);
  expect(array.device() == trial.queue.device(), "arrays are on the device");
  trial["memory"].launch(size, {array, 1});
  expectEach(array, size, "a written array",
             [](int64_t i) { return 3 * i + 1; });
  expectEach(array.slice(0, {}, {}, -3).copy(), 334, "a reversed copy",
             [](int64_t i) { return 3 * (999 - 3 * i) + 1; });
  array.set({7}, int64_t{-5});
  expectSame(array.get({7}), int64_t{-5}, "an element that was set");

  // A pool hands the same memory out again.
  array = Array::zeros({size}, DType::I64);
  array = Array::zeros({size}, DType::I64);
  expectEach(array, size, "a new array", [](int64_t) { return int64_t{0}; });
  array.slice(0, 1, {}, 2).copyFrom(Array::from(numbers).slice(0, 0, 500));
  expectEach(array, size, "a strided copy",
             [](int64_t i) { return i % 2 * (i / 2); });

  trial["memory"].launch(
      size / 2, {Array::wrap(&numbers[1], {size / 2}, DType::I64, {2}), 0});
  for (int64_t i = 0; i < size; ++i)
    expectSame(numbers[i], i % 2 ? 3 * i : i, "an element of a host operand");
}

static void checkOrder(Trial &trial) {
  constexpr int64_t size = 5000;
  Queue other(trial.queue.device(), {.target = trial.queue.targets().front()});
  Array state = Array::zeros({size}, DType::I64);
  int64_t expected = 0;
  for (int64_t k = 1; k <= 30; ++k) {
    trial["order"].launch(size, {state, k},
                          {.on = k % 3 ? trial.queue : other});
    // Its only handle is dropped while the work is in flight.
    trial["order"].launch(size, {Array::zeros({size}, DType::I64), k});
    expected = 3 * expected + k;
  }
  expectEach(state, size, "the state", [&](int64_t) { return expected; });
}

static void checkEvents(Trial &trial) {
  constexpr int64_t size = 100000;
  Array state = Array::zeros({size}, DType::I64);
  Event before = trial.queue.record();
  Event work = trial["events"].launch(size, {state, 1});
  Event after = trial.queue.record();
  Queue other(trial.queue.device());
  other.waitFor(after);
  other.wait();
  expect(work.isDone() && before.isDone(), "a queue waits for an event");
  expect(after.secondsSince(before) > 0, "time passes between two events");
  expectSame(work.progress().done, size, "the count of items done");
}

static constexpr const char *itemsSource = R"(
kybos.kernel @items(%item: i64) -> (i64, i32) {
  %low = arith.trunci %item : i64 to i32
  kybos.return %item, %low : i64, i32
}
)";

static void checkItems(Trial &trial) {
  auto run = [&](int64_t first, int64_t count) {
    auto results = trial["items"].map(Items::range(first, first + count));
    std::string range = "the items from " + std::to_string(first);
    expectEach(results[0], count, range, [&](int64_t i) { return first + i; });
    expectEach(results[1], count, range,
               [&](int64_t i) { return static_cast<int32_t>(first + i); });
  };
  for (int64_t count : {0, 1, 2, 8, 9, 17, 32, 33, 63, 64, 65, 257, 70001})
    run(0, count);
  for (int bit : {31, 32, 53})
    run((int64_t{1} << bit) - 101, 203);
  run(std::numeric_limits<int64_t>::max() - 100, 100);
}

void addQueueChecks(Checks &checks) {
  checks.push_back({"memory", stepKernel("memory"), checkMemory});
  checks.push_back({"order", stepKernel("order"), checkOrder});
  checks.push_back({"events", stepKernel("events"), checkEvents});
  checks.push_back({"items", itemsSource, checkItems});
}

} // namespace kybos::conformance
