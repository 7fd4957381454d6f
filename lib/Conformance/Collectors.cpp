// Tallies, banks and prints lose nothing, and keep the order of the items.

#include "Check.h"

#include <algorithm>

namespace kybos::conformance {

/// Item i adds its value to bin i % 7 of a row.
static constexpr const char *tallySource = R"(
kybos.kernel @tally_$T(%item: i64, %values: memref<?x$T>, %bins: !kybos.tally,
                       %row: i64) {
  %i = arith.index_cast %item : i64 to index
  %x = memref.load %values[%i] : memref<?x$T>
  %seven = arith.constant 7 : i64
  %column = arith.remui %item, %seven : i64
  kybos.tally.add %x to %bins[%row, %column] : $T
  kybos.return
}
)";

template <Element T>
static std::vector<T> addendsOf(size_t count) {
  if constexpr (std::is_integral_v<T>) {
    std::vector<T> values;
    for (uint64_t i = 0; i < count; ++i)
      values.push_back(static_cast<T>(i * 0x9E3779B97F4A7C15));
    return values;
  } else {
    std::vector<T> values = awkwardFloats<T>(count, 16);
    // A bin that met these would show nothing else.
    std::ranges::replace_if(
        values, [](T x) { return !std::isfinite(x); }, T{1});
    return values;
  }
}

/// A GPU adds to few bins in its own memory, and sends what goes to many bins
/// to the host.
template <Element T>
static void checkTally(Trial &trial) {
  constexpr int64_t count = 5000, columns = 7;
  Kernel kernel = trial[forType<T>("tally_$T")];
  std::vector<T> values = addendsOf<T>(count);
  for (int64_t rows : {1, 9000}) {
    Tally bins({rows, columns}, {.batches = 3});
    kernel.launch(count, {Array::from(values), bins, int64_t{-1}});
    std::vector<double> totals = bins.total(), means = bins.mean();
    for (int64_t column = 0; column < columns; ++column) {
      Estimate expected(dtypeOf<T>);
      for (int64_t i = 0; i < count; ++i)
        expected.add(i % columns == column ? values[i] : T{0});
      size_t bin = (rows - 1) * columns + column;
      expectSame(totals[bin], expected.sum().toDouble(), "a bin's total");
      expectSame(means[bin], expected.value(), "a bin's mean");
    }
    expectSame(std::ranges::count(totals, 0.0), (rows - 1) * columns,
               "the number of empty bins");
  }
  if constexpr (std::is_floating_point_v<T>) {
    constexpr T inf = std::numeric_limits<T>::infinity();
    constexpr T nan = std::numeric_limits<T>::quiet_NaN();
    Tally bins({1, columns});
    kernel.launch(10,
                  {Array::from<T>({inf, -inf, inf, nan, 1, 2, 3, inf, 5, -inf}),
                   bins, int64_t{0}});
    std::vector<double> totals = bins.total(),
                        expected{inf, -inf, nan, nan, 1, 2, 3};
    for (int64_t column = 0; column < columns; ++column)
      expectSame(totals[column], expected[column],
                 "a total that is not finite");
  }
}

/// Item i appends `counts[i]` records and adds as often, and counts its runs.
/// It fails after that if the count was negative.
static constexpr const char *bankSource = R"(
kybos.kernel @bank(%item: i64, %counts: memref<?xi64>, %runs: memref<?xi32>,
                   %sites: !kybos.bank<i64, f32, ui32>, %bins: !kybos.tally) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %i = arith.index_cast %item : i64 to index
  %count = memref.load %counts[%i] : memref<?xi64>
  %before = memref.load %runs[%i] : memref<?xi32>
  %step = arith.constant 1 : i32
  %after = arith.addi %before, %step : i32
  memref.store %after, %runs[%i] : memref<?xi32>
  %weight = arith.constant 0x7B7FFFFF : f32
  scf.for %j = %zero to %count step %one : i64 {
    %x = arith.sitofp %j : i64 to f32
    %low = arith.trunci %j : i64 to i32
    kybos.bank.append %item, %x, %low to %sites
        : i64, f32, i32 to !kybos.bank<i64, f32, ui32>
    kybos.tally.add %weight to %bins[] : f32
  }
  %fine = arith.cmpi sge, %count, %zero : i64
  kybos.check %fine, "a negative count"
  kybos.return
}
)";

static void checkBank(Trial &trial) {
  constexpr int64_t count = 3000;
  std::vector<int64_t> counts, items;
  std::vector<float> steps;
  for (int64_t i = 0; i < count; ++i) {
    // More than a GPU's first journal holds.
    counts.push_back(i < count - 40 ? i * i % 5 : 1500);
    items.insert(items.end(), counts.back(), i);
    for (int64_t j = 0; j < counts.back(); ++j)
      steps.push_back(static_cast<float>(j));
  }
  Bank sites({{"", DType::I64}, {"", DType::F32}, {"", DType::U32}});
  Tally bins(Shape{});
  Array runs = Array::zeros({count}, DType::I32);
  auto expectOneLaunch = [&](const std::string &when) {
    expect(sites.array(0).toVector<int64_t>() == items &&
               sites.array(1).toVector<float>() == steps,
           "the bank holds each item's records in order " + when);
    expectSame(bins.total()[0],
               static_cast<double>(items.size()) *
                   std::bit_cast<float>(0x7B7FFFFF),
               "the total " + when);
    expectSame(bins.count(), count, "the tally's count " + when);
  };
  trial["bank"].launch(count, {Array::from(counts), runs, sites, bins});
  expectOneLaunch("after a launch");
  expectEach(runs, count, "an item's runs", [](int64_t) { return 1; });

  counts[count / 2] = -1;
  expectFailure([&] {
    trial["bank"]
        .launch(count, {Array::from(counts), runs, sites, bins})
        .wait();
  });
  expectOneLaunch("after another has failed");
}

static constexpr const char *printSource = R"(
kybos.kernel @print(%item: i64, %failing: i64) {
  %x = arith.sitofp %item : i64 to f32
  %three = arith.constant 3 : i64
  %rest = arith.andi %item, %three : i64
  %isShown = arith.cmpi eq, %rest, %three : i64
  scf.if %isShown {
    kybos.debug_print "{} is {:.1f}" (%item, %x : i64, f32)
  }
  %fine = arith.cmpi ne, %item, %failing : i64
  %bits = arith.bitcast %x : f32 to i32
  %detail = arith.extui %bits : i32 to i64
  kybos.check %fine, "x is {f32:.2e}" (%detail)
  kybos.debug_print ";"
  kybos.return
}
)";

static void checkPrint(Trial &trial) {
  std::string printed;
  LaunchOptions options{
      .print = [&](std::string_view text) { printed = text; }};
  auto textOf = [](int64_t count) {
    std::string text;
    for (int64_t i = 0; i < count; ++i)
      text += i % 4 == 3
                  ? std::to_string(i) + " is " + std::to_string(i) + ".0;"
                  : ";";
    return text;
  };
  trial["print"].launch(1000, {int64_t{-1}}, options);
  expect(printed == textOf(1000), "items print in order");

  std::string message = expectFailure([&] {
                          trial["print"].launch(1000, {int64_t{703}}, options);
                        }).what();
  expect(printed == textOf(703) + "703 is 703.0", "prints end at the failure");
  expect(message.find("x is 7.03e+02") != std::string::npos,
         "a message shows a float");

  trial["print"].launch(100000, {int64_t{-1}}, options);
  expect(printed.starts_with(textOf(8000) + "\n[kernel `print` prints more"),
         "a launch shows its first 10000 prints");
}

void addCollectorChecks(Checks &checks) {
  checks.push_back(
      {"tallies.f32", forType<float>(tallySource), checkTally<float>});
  checks.push_back(
      {"tallies.f64", forType<double>(tallySource), checkTally<double>});
  checks.push_back(
      {"tallies.i64", forType<int64_t>(tallySource), checkTally<int64_t>});
  checks.push_back({"banks.order", bankSource, checkBank});
  checks.push_back({"prints.order", printSource, checkPrint});
}

} // namespace kybos::conformance
