// A failed launch names its line and its lowest failing item.

#include "Check.h"

namespace kybos::conformance {

/// Each line fails for its own value of `plan`, and line 6 also fails for all
/// but 0. An item first spins for a time that falls with its number, so that
/// higher items tend to fail first.
static constexpr const char *failingSource = R"(
kybos.kernel @failing(%item: i64, %rng: !kybos.rng, %plan: memref<?xi32>,
                      %data: memref<?xf32>) -> f32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %c3 = arith.constant 3 : i32
  %c4 = arith.constant 4 : i32
  %c5 = arith.constant 5 : i32
  %c63 = arith.constant 63 : i32
  %i = arith.index_cast %item : i64 to index
  %fault = memref.load %plan[%i] : memref<?xi32>
  %low = arith.trunci %item : i64 to i32
  %lane = arith.andi %low, %c63 : i32
  scf.for %spin = %lane to %c63 step %c1 : i32 {
    %late = arith.addi %spin, %c1 : i32
    %isLast = arith.cmpi eq, %late, %c63 : i32
    scf.if %isLast {
      %fine = arith.cmpi ne, %fault, %c1 : i32
      %wide = arith.extsi %spin : i32 to i64
      kybos.check %fine, "item {} at spin {}" (%item, %wide) loc("check.py":1:5)
    }
  }
  %is2 = arith.cmpi eq, %fault, %c2 : i32
  %index32 = arith.select %is2, %low, %c0 : i32
  %index = arith.index_cast %index32 : i32 to index
  %x = memref.load %data[%index] : memref<?xf32> loc("check.py":2:5)
  %divisor = arith.subi %fault, %c3 : i32
  %quotient = arith.divsi %low, %divisor : i32 loc("check.py":3:5)
  %is4 = arith.cmpi eq, %fault, %c4 : i32
  %huge = arith.constant 3.0e9 : f32
  %number = arith.select %is4, %huge, %x : f32
  %whole = arith.fptosi %number : f32 to i32 loc("check.py":4:5)
  %is5 = arith.cmpi eq, %fault, %c5 : i32
  %negative = arith.constant -1.0 : f32
  %scale = arith.select %is5, %negative, %x : f32
  %z, %next = kybos.rng.normal %rng, %x, %scale : f32 loc("check.py":5:5)
  %clean = arith.cmpi eq, %fault, %c0 : i32
  kybos.check %clean, "a later check" loc("check.py":6:5)
  kybos.return %x : f32
}
)";

static void checkFailures(Trial &trial) {
  constexpr int64_t count = 40000, lowest = 20037;
  constexpr std::array kinds{FailureKind::Assertion, FailureKind::Index,
                             FailureKind::Division, FailureKind::Value,
                             FailureKind::Value};
  constexpr std::array messages{
      "item 20037 at spin 62", "index 20037 is out of range",
      "division by zero", "out-of-range float", "`scale`"};
  Kernel kernel = trial["failing"];
  Array data = Array::from<float>({2, 3});

  for (int32_t line = 1; line <= 5; ++line) {
    std::vector<int32_t> faults(count);
    for (int64_t i = lowest + 1; i < count; ++i)
      faults[i] = static_cast<int32_t>(i % 6);
    faults[lowest] = line;
    Arguments arguments{Array::from(faults), data};
    for (const LaunchError &error :
         {expectFailure([&] { kernel.map(count, arguments)[0].wait(); }),
          expectFailure([&] { kernel.sum(count, arguments); })}) {
      std::string text = error.what();
      expect(error.item() == lowest && error.kind() == kinds[line - 1] &&
                 error.location() ==
                     SourceLocation{"check.py", uint32_t(line), 5} &&
                 text.find(messages[line - 1]) != std::string::npos,
             "line " + std::to_string(line) + " fails in item 20037, not " +
                 text);
    }
    // No item past the end may fail, and the queue must still work.
    expectSame(kernel.sum(lowest, arguments)[0].toDouble(), 2.0 * lowest,
               "the sum of the items before the failure");
  }
}

/// A store that is out of range must not happen, nor any after it.
static constexpr const char *overrunSource = R"(
kybos.kernel @overrun(%item: i64, %rows: memref<?x?xi32>, %column: i64) {
  %one = arith.constant 1 : i32
  %first = arith.constant 0 : index
  %i = arith.index_cast %item : i64 to index
  %j = arith.index_cast %column : i64 to index
  memref.store %one, %rows[%i, %j] : memref<?x?xi32>
  memref.store %one, %rows[%i, %first] : memref<?x?xi32>
  kybos.return
}
)";

static void checkOverrun(Trial &trial) {
  Array rows = Array::zeros({100, 4}, DType::I32);
  auto failingItem = [&](int64_t count, const Array &view, int64_t column) {
    return *expectFailure([&] {
              trial["overrun"].launch(count, {view, column}).wait();
            }).item();
  };
  expectSame(failingItem(99, rows, 4), int64_t{0}, "the failing item");
  expectSame(failingItem(99, rows, -5), int64_t{0}, "the failing item");
  expectSame(failingItem(9, rows.slice(0, 0, 0), 0), int64_t{0},
             "the failing item of an empty array");
  expectSame(failingItem(100, rows.slice(0, 0, 70), 0), int64_t{70},
             "the first item past the end");
  expectEach(rows.slice(0, 70, {}), 120, "the rows past the end",
             [](int64_t) { return 0; });
  expectEach(rows.slice(1, 1, {}), 300, "the other columns",
             [](int64_t) { return 0; });
}

void addFailureChecks(Checks &checks) {
  checks.push_back({"failures.lowest", failingSource, checkFailures});
  checks.push_back({"failures.overrun", overrunSource, checkOverrun});
}

} // namespace kybos::conformance
