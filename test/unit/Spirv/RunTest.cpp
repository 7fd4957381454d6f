// The corners of SPIR-V code that the conformance suite has no reason to know.

#include "Helpers.h"

#include "Drivers/Devices.h"
#include "kybos/Runtime/DeviceAbi.h"

#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <numeric>
#include <random>

using namespace kybos;
using namespace kybos::test;
using testing::HasSubstr;
using testing::ThrowsMessage;

namespace {

bool runsFullTests() {
  const char *setting = std::getenv("KYBOS_FULL_TESTS");
  return setting && std::string_view(setting) == "1";
}

/// The bits of each element. One NaN is as good as another.
std::vector<uint64_t> bitsOf(const Array &array) {
  size_t size = sizeOf(array.dtype());
  std::vector<std::byte> bytes(array.size() * size);
  array.read(bytes);
  std::vector<uint64_t> elements(array.size());
  for (size_t i = 0; i < elements.size(); ++i) {
    std::memcpy(&elements[i], &bytes[i * size], size);
    if (isFloat(array.dtype()) &&
        std::isnan(Scalar::fromBits(array.dtype(), elements[i]).as<double>()))
      elements[i] = ~uint64_t{0};
  }
  return elements;
}

class SpirvCode : public OnEachBackend {
protected:
  Kernel build(const std::string &text) {
    expectValid({"k", text});
    return parseProgram(text).kernel("k");
  }

  std::vector<Array> map(const Kernel &kernel, Items items,
                         const Arguments &arguments = {}) {
    std::vector<Array> results = kernel.map(items, arguments, there());
    EXPECT_EQ(results.at(0).device(), device());
    return results;
  }

  template <typename T>
  Array onDevice(const std::vector<T> &values) {
    return Array::from(values, device());
  }

  bool isLavapipe() { return device().name().starts_with("llvmpipe"); }
};

INSTANTIATE_ON_EACH_BACKEND(SpirvCode);

TEST_P(SpirvCode, AgreesWithTheCpuOnRandomKernels) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the same inputs each time.
  std::mt19937_64 engine(1);
  std::vector<int64_t> input(64);
  for (int64_t &value : input)
    value = static_cast<int64_t>(engine()) >> engine() % 64;
  uint64_t count = runsFullTests() ? 200 : 6;
  for (uint64_t seed = 0; seed < count; ++seed) {
    Kernel kernel = parseProgram(randomKernel(seed)).kernel("k");
    std::vector<Array> actual = map(kernel, 100, {onDevice(input)});
    std::vector<Array> expected =
        kernel.map(100, {Array::from(input, "native")});
    for (size_t i = 0; i < expected.size(); ++i)
      EXPECT_EQ(bitsOf(actual[i]), bitsOf(expected[i]))
          << "result " << i << " of seed " << seed;
  }
}

TEST_P(SpirvCode, KeepsWhatAnInnerLoopLoadedLast) {
  Kernel kernel = build(R"(
kybos.kernel @k(%item: i64, %in: memref<?xi64>, %rounds: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %total = scf.for %round = %zero to %rounds step %one iter_args(%sum = %zero)
      -> i64 : i64 {
    %end:2 = scf.while (%at = %round) : (i64) -> (i64, i64) {
      %i = arith.index_cast %at : i64 to index
      %loaded = memref.load %in[%i] : memref<?xi64>
      %more = arith.cmpi slt, %at, %item : i64
      scf.condition(%more) %at, %loaded : i64, i64
    } do {
    ^bb0(%at: i64, %loaded: i64):
      %next = arith.addi %at, %one : i64
      scf.yield %next : i64
    }
    %more = arith.addi %sum, %end#1 : i64
    scf.yield %more : i64
  }
  kybos.return %total : i64
})");
  // Round r loads element max(r, item) last.
  EXPECT_EQ(map(kernel, 4, {onDevice<int64_t>({1, 10, 100, 1000}), 2})[0]
                .toVector<int64_t>(),
            (std::vector<int64_t>{11, 20, 200, 2000}));
}

TEST_P(SpirvCode, KeepsWhatALoopLoadedLast) {
  Kernel kernel = build(R"(
    kybos.kernel @k(%item: i64, %values: memref<?xi32>) -> i32 {
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : index
      %start = arith.index_cast %item : i64 to index
      %end:2 = scf.while (%i = %start) : (index) -> (index, i32) {
        %value = memref.load %values[%i] : memref<?xi32>
        %more = arith.cmpi slt, %value, %zero : i32
        scf.condition(%more) %i, %value : index, i32
      } do {
      ^bb0(%i: index, %value: i32):
        %next = arith.addi %i, %one : index
        scf.yield %next : index
      }
      kybos.return %end#1 : i32
    })");
  Array values = onDevice<int32_t>({-1, -1, 5, 6, -1, -1, -1, 7});
  EXPECT_THAT(map(kernel, 8, {values})[0].toVector<int32_t>(),
              testing::ElementsAre(5, 5, 5, 6, 7, 7, 7, 7));
}

TEST_P(SpirvCode, TakesNoShortcutWithZero) {
  // Only the device's compiler sees that the local array holds a zero.
  const std::string text = R"(
    kybos.kernel @k(%item: i64, %xs: memref<?x$T>) -> ($T, $T, $T, $T, $T) {
      %c0 = arith.constant 0 : index
      %zero = arith.constant 0.0 : $T
      %local = memref.alloca() : memref<1x$T>
      %found = memref.load %local[%c0] : memref<1x$T>
      %i = arith.index_cast %item : i64 to index
      %x = memref.load %xs[%i] : memref<?x$T>
      %product = arith.mulf %x, %zero : $T
      %again = arith.mulf %found, %x : $T
      %sum = arith.addf %x, %found : $T
      %negated = arith.subf %zero, %x : $T
      %square = arith.mulf %x, %x : $T
      %nothing = arith.subf %square, %square : $T
      kybos.return %product, %again, %sum, %negated, %nothing
          : $T, $T, $T, $T, $T
    })";
  auto check = [&]<typename T>(T infinity) {
    std::vector<T> xs{0.0, -0.0, -3, infinity, T(std::nan(""))};
    std::array<std::vector<T>, 5> expected;
    for (T x : xs) {
      expected[0].push_back(x * T(0));
      expected[1].push_back(T(0) * x);
      expected[2].push_back(x + T(0));
      expected[3].push_back(T(0) - x);
      T square = x * x, same = square;
      expected[4].push_back(square - same);
    }
    Kernel kernel =
        build(fillIn(text, {{"T", std::string(toString(dtypeOf<T>))}}));
    std::vector<Array> results = map(kernel, std::ssize(xs), {onDevice(xs)});
    for (size_t i = 0; i < expected.size(); ++i)
      EXPECT_EQ(bitsOf(results[i]), bitsOf(Array::from(expected[i]))) << i;
  };
  check(std::numeric_limits<float>::infinity());
  check(std::numeric_limits<double>::infinity());
}

TEST_P(SpirvCode, KeepsTheLibraryAccurateWhenFast) {
  Kernel kernel = build(R"(
    kybos.kernel @k(%item: i64, %step: f32) -> (f32, f32, f32, f32)
        attributes {precision = "fast"} {
      %count = arith.sitofp %item : i64 to f32
      %x = arith.mulf %count, %step : f32
      %exp = math.exp %x : f32
      %sin = math.sin %x : f32
      %floor = math.floor %x : f32
      %root = math.sqrt %x : f32
      %ratio = arith.divf %root, %step : f32
      kybos.return %exp, %sin, %floor, %ratio : f32, f32, f32, f32
    })");
  std::vector<std::vector<float>> results;
  for (const Array &result : map(kernel, 1000, {0.015625F}))
    results.push_back(result.toVector<float>());
  for (size_t i = 0; i < 1000; ++i) {
    double x = static_cast<double>(i) / 64;
    ASSERT_NEAR(results[0][i], std::exp(x), 1e-6 * std::exp(x));
    ASSERT_NEAR(results[1][i], std::sin(x), 1e-6);
    ASSERT_EQ(results[2][i], std::floor(x));
    ASSERT_NEAR(results[3][i], 64 * std::sqrt(x), 64e-6 * std::sqrt(x));
  }
}

TEST_P(SpirvCode, TakesMoreArgumentsThanPushConstantsHold) {
  std::string parameters, body = "%s0 = arith.constant 0 : i64\n";
  Arguments arguments;
  uint64_t expected = 0;
  for (uint64_t i = 0; i < 40; ++i) {
    parameters += ", %p" + std::to_string(i) + ": i64";
    body += fillIn("%t$A = arith.muli %s$A, %three : i64\n"
                   "%s$B = arith.addi %t$A, %p$A : i64\n",
                   {{"A", std::to_string(i)}, {"B", std::to_string(i + 1)}});
    arguments.emplace_back(Scalar(i << 40 | i));
    expected = 3 * expected + (i << 40 | i);
  }
  Kernel kernel = build("kybos.kernel @k(%item: i64" + parameters +
                        ") -> i64 {\n%three = arith.constant 3 : i64\n" + body +
                        "kybos.return %s40 : i64\n}");
  EXPECT_EQ(map(kernel, 1, arguments)[0].get({0}).bits(), expected);
}

TEST_P(SpirvCode, ReadsATableTooLargeForAConstant) {
  constexpr int64_t size = 70000;
  std::vector<double> expected;
  std::string elements;
  for (int64_t i = 0; i < size; ++i) {
    expected.push_back(static_cast<double>(i * i) + 0.5);
    elements += (i == 0 ? "" : ",") + std::to_string(i * i) + ".5";
  }
  Kernel kernel =
      build(fillIn(R"(
    memref.global "private" constant @large : $LARGE = dense<[$ELEMENTS]>
    memref.global "private" constant @flags : memref<2xi1> = dense<[true, false]>
    kybos.kernel @k(%item: i64) -> (f64, i1) {
      %one = arith.constant 1 : index
      %i = arith.index_cast %item : i64 to index
      %parity = arith.andi %i, %one : index
      %flags = memref.get_global @flags : memref<2xi1>
      %flag = memref.load %flags[%parity] : memref<2xi1>
      %large = memref.get_global @large : $LARGE
      %value = memref.load %large[%i] : $LARGE
      kybos.return %value, %flag : f64, i1
    })",
                   {{"LARGE", "memref<70000xf64>"}, {"ELEMENTS", elements}}));
  std::vector<Array> results = map(kernel, size);
  EXPECT_EQ(results[0].toVector<double>(), expected);
  EXPECT_THAT(bitsOf(results[1].slice(0, 0, 3)), testing::ElementsAre(1, 0, 1));
}

TEST_P(SpirvCode, CarriesBetweenTheHalvesOfAnAtomicAdd) {
  Kernel kernel = build(R"(
    kybos.kernel @k(%item: i64, %totals: memref<2xi64>, %factor: i64) {
      %one = arith.constant 1 : index
      %term = arith.muli %item, %factor : i64
      %unused = memref.atomic_rmw addi %term, %totals[%one]
          : (i64, memref<2xi64>) -> i64
      kybos.return
    })");
  constexpr int64_t count = 50000;
  for (int64_t factor : {int64_t{3'000'000'019}, int64_t{-1}}) {
    Array totals = onDevice<int64_t>({9, 7});
    kernel.launch(count, {totals, factor}).wait();
    EXPECT_THAT(totals.toVector<int64_t>(),
                testing::ElementsAre(9, 7 + count * (count - 1) / 2 * factor));
  }
}

TEST_P(SpirvCode, ReportsEveryByteOfTheLowestFailure) {
  Kernel kernel = build(R"(
    kybos.kernel @k(%item: i64, %limit: i64) -> i64 {
      %odd = arith.constant 0x61C8864680B583EB : i64
      %fine = arith.cmpi slt, %item, %limit : i64
      %hash = arith.muli %item, %odd : i64
      kybos.check %fine, "saw {} and {}" (%hash, %item)
      kybos.check %fine, "a later check"
      kybos.return %item : i64
    })");
  constexpr int64_t first = int64_t{1} << 40, limit = first + 70001;
  auto hash = static_cast<int64_t>(limit * uint64_t{0x61C8864680B583EB});
  EXPECT_THAT(
      [&] {
        map(kernel, Items::range(first, first + 200000), {limit})[0].wait();
      },
      ThrowsMessage<LaunchError>(HasSubstr("saw " + std::to_string(hash) +
                                           " and " + std::to_string(limit))));
}

TEST_P(SpirvCode, RunsALongLoopOrNamesTheLimit) {
  Kernel kernel = build(R"(
    kybos.kernel @k(%item: i64, %steps: i64) -> i64 {
      %zero = arith.constant 0 : i64
      %one = arith.constant 1 : i64
      %three = arith.constant 3 : i64
      %end = scf.for %i = %zero to %steps step %one iter_args(%x = %one)
          -> i64 : i64 {
        %next = arith.muli %x, %three : i64
        scf.yield %next : i64
      }
      kybos.return %end : i64
    })");
  auto run = [&](int64_t steps) {
    uint64_t power = 1;
    for (int64_t i = 0; i < steps; ++i)
      power *= 3;
    EXPECT_EQ(map(kernel, 1, {steps})[0].get({0}).bits(), power) << steps;
  };
  // The guard's own loop takes a few of lavapipe's iterations.
  run(kybos::abi::lavapipeLoopLimit - 4);
  for (int64_t more : {-3, -2, -1, 0, 1, 100000})
    try {
      run(kybos::abi::lavapipeLoopLimit + more);
    } catch (const DeviceError &error) {
      EXPECT_TRUE(isLavapipe());
      EXPECT_THAT(error.what(), HasSubstr("65535"));
    }
}

/// Item i leaves at level i, and stores its level. No compiler can flatten it.
std::string nestedBranches(int depth) {
  std::string text = "kybos.kernel @k(%item: i64, %levels: memref<?xi64>) {\n"
                     "%i = arith.index_cast %item : i64 to index\n";
  for (int level = 1; level <= depth; ++level)
    text += fillIn("%c$N = arith.constant $N : i64\n"
                   "%goes$N = arith.cmpi sge, %item, %c$N : i64\n"
                   "scf.if %goes$N {\n"
                   "memref.store %c$N, %levels[%i] : memref<?xi64>\n",
                   {{"N", std::to_string(level)}});
  return text + std::string(depth, '}') + "\nkybos.return\n}";
}

TEST_P(SpirvCode, RunsDeepBranchesOrNamesTheLimit) {
  auto run = [&](int depth) {
    Array levels = Array::zeros({depth + 1}, DType::I64, device());
    build(nestedBranches(depth)).launch(depth + 1, {levels}).wait();
    std::vector<int64_t> expected(depth + 1);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(levels.toVector<int64_t>(), expected);
  };
  // The entry and a store's guard are two more levels.
  run(kybos::abi::lavapipeNestingLimit - 2);
  if (isLavapipe())
    EXPECT_THAT([&] { run(90); },
                ThrowsMessage<DeviceError>(HasSubstr("nests")));
  else
    run(90);
}

} // namespace
