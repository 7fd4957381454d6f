// Branches and loops on which the items of a vector disagree.

#include "Check.h"

namespace kybos::conformance {

static constexpr const char *collatzSource = R"(
kybos.kernel @collatz(%item: i64) -> (i32, i64) {
  %c1 = arith.constant 1 : i64
  %c3 = arith.constant 3 : i64
  %none = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %start = arith.addi %item, %c1 : i64
  %end:3 = scf.while (%n = %start, %steps = %none, %peak = %start)
      : (i64, i32, i64) -> (i64, i32, i64) {
    %more = arith.cmpi ne, %n, %c1 : i64
    scf.condition(%more) %n, %steps, %peak : i64, i32, i64
  } do {
  ^bb0(%n: i64, %steps: i32, %peak: i64):
    %odd = arith.trunci %n : i64 to i1
    %next:2 = scf.if %odd -> (i64, i64) {
      %tripled = arith.muli %n, %c3 : i64
      %up = arith.addi %tripled, %c1 : i64
      %higher = arith.maxsi %peak, %up : i64
      scf.yield %up, %higher : i64, i64
    } else {
      %down = arith.shrui %n, %c1 : i64
      scf.yield %down, %peak : i64, i64
    }
    %counted = arith.addi %steps, %one : i32
    scf.yield %next#0, %counted, %next#1 : i64, i32, i64
  }
  kybos.return %end#1, %end#2 : i32, i64
}
)";

static void checkCollatz(Trial &trial) {
  auto walk = [](int64_t item) {
    std::pair<int32_t, int64_t> stepsAndPeak{0, item + 1};
    for (int64_t n = item + 1; n != 1; ++stepsAndPeak.first) {
      n = n % 2 ? 3 * n + 1 : n / 2;
      stepsAndPeak.second = std::max(stepsAndPeak.second, n);
    }
    return stepsAndPeak;
  };
  auto results = trial["collatz"].map(1001);
  expectEach(results[0], 1001, "steps",
             [&](int64_t i) { return walk(i).first; });
  expectEach(results[1], 1001, "peak",
             [&](int64_t i) { return walk(i).second; });
}

/// Counts the primes below the item, in a loop under a branch in a loop. The
/// inner loop leaves early, and a bool is carried through it.
static constexpr const char *primesSource = R"(
func.func private @is_prime(%n: i32) -> i1 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %true = arith.constant true
  %end:2 = scf.while (%d = %two, %prime = %true) : (i32, i1) -> (i32, i1) {
    %square = arith.muli %d, %d : i32
    %small = arith.cmpi sle, %square, %n : i32
    %more = arith.andi %small, %prime : i1
    scf.condition(%more) %d, %prime : i32, i1
  } do {
  ^bb0(%d: i32, %prime: i1):
    %rest = arith.remsi %n, %d : i32
    %still = arith.cmpi ne, %rest, %zero : i32
    %next = arith.addi %d, %one : i32
    scf.yield %next, %still : i32, i1
  }
  return %end#1 : i1
}
kybos.kernel @primes(%item: i64, %skipped: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %limit = arith.trunci %item : i64 to i32
  %found = scf.for %k = %two to %limit step %one iter_args(%count = %zero)
      -> i32 : i32 {
    %n = arith.subi %limit, %k : i32
    %candidate = arith.addi %n, %one : i32
    %wanted = arith.cmpi ne, %candidate, %skipped : i32
    %gain = scf.if %wanted -> i32 {
      %prime = func.call @is_prime(%candidate) : (i32) -> i1
      %unit = arith.extui %prime : i1 to i32
      scf.yield %unit : i32
    } else {
      scf.yield %zero : i32
    }
    %sum = arith.addi %count, %gain : i32
    scf.yield %sum : i32
  }
  kybos.return %found : i32
}
)";

static void checkPrimes(Trial &trial) {
  constexpr int32_t count = 300, skipped = 13;
  std::vector<bool> isComposite(count);
  std::vector<int32_t> below(count + 1);
  for (int32_t n = 2; n < count; ++n) {
    below[n + 1] = below[n] + (!isComposite[n] && n != skipped);
    for (int32_t multiple = 2 * n; multiple < count; multiple += n)
      isComposite[multiple] = true;
  }
  expectEach(trial["primes"].map(count, {skipped})[0], count, "primes",
             [&](int64_t i) { return below[i]; });
}

/// The counter's last step would wrap.
static constexpr const char *strideSource = R"(
kybos.kernel @stride(%item: i64, %from: i32, %to: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %low = arith.trunci %item : i64 to i32
  %step = arith.addi %low, %one : i32
  %trips = scf.for %k = %from to %to step %step iter_args(%count = %zero)
      -> i32 : i32 {
    %next = arith.addi %count, %one : i32
    scf.yield %next : i32
  }
  kybos.return %trips : i32
}
)";

static void checkStride(Trial &trial) {
  constexpr int32_t top = std::numeric_limits<int32_t>::max();
  expectEach(trial["stride"].map(150, {top - 100, top})[0], 150, "trips",
             [](int64_t i) { return int32_t((100 + i) / (i + 1)); });
  expectEach(trial["stride"].map(150, {5, 5})[0], 150, "trips of no loop",
             [](int64_t) { return 0; });
}

void addControlFlowChecks(Checks &checks) {
  checks.push_back({"loops.divergent", collatzSource, checkCollatz});
  checks.push_back({"loops.nested", primesSource, checkPrimes});
  checks.push_back({"loops.steps", strideSource, checkStride});
}

} // namespace kybos::conformance
