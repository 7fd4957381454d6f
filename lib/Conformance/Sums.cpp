// Sums and means that round once.

#include "Check.h"

namespace kybos::conformance {

static constexpr const char *readSource = R"(
kybos.kernel @read.$T(%item: i64, %values: memref<?x$T>) -> $T {
  %i = arith.index_cast %item : i64 to index
  %x = memref.load %values[%i] : memref<?x$T>
  kybos.return %x : $T
}
)";

template <typename T>
static void checkFloatSums(Trial &trial) {
  using Limits = std::numeric_limits<T>;
  constexpr double infinity = std::numeric_limits<double>::infinity();
  Kernel read = trial[forType<T>("read.$T")];
  auto sum = [&](const std::vector<T> &values) {
    return read.sum(std::ssize(values), {Array::from(values)})[0].toDouble();
  };
  T largest = Limits::max(), least = Limits::denorm_min();
  expectSame(sum({}), 0.0, "an empty sum");
  expectSame(sum({largest, 1, largest, -largest, -largest}), 1.0,
             "a sum that overflows on the way");
  expectSame(sum({largest, largest}), 2.0 * largest, "a huge sum");
  expectSame(sum({1, least, -1, least}), 2.0 * least, "a subnormal sum");
  expectSame(sum({1, 0x1p-53, 0x1p-120}), 1 + 0x1p-52, "a sum just past a tie");
  expectSame(sum({1, -Limits::infinity()}), -infinity, "an infinite sum");
  expectSame(sum({Limits::infinity(), -Limits::infinity()}), std::nan(""),
             "a sum of opposite infinities");
  expectSame(sum({1, Limits::quiet_NaN()}), std::nan(""), "a sum with a NaN");

  // Every value meets its negation far away, which leaves the last alone.
  std::vector<T> values = awkwardFloats<T>(50001, 4);
  std::erase_if(values, [](T value) { return !std::isfinite(value); });
  Estimate host(dtypeOf<T>);
  host.add(values.data(), values.size());
  expect(read.mean(std::ssize(values), {Array::from(values)})[0] == host,
         "the sums of values and of squares are the host's");
  for (size_t i = values.size(); i-- > 0;)
    values.push_back(-values[i]);
  values.push_back(T(0.1));
  expectSame(sum(values), double(T(0.1)), "a sum that cancels");

  Estimate mean = read.mean(4, {Array::from<T>({1, 1, 1, 5})})[0];
  expectSame(mean.value(), 2.0, "a mean");
  expectSame(mean.standardError(), 1.0, "a standard error");
}

static constexpr const char *integersSource = R"(
kybos.kernel @tally(%item: i64, %big: i64)
    -> (i64, i64 {kybos.unsigned}, i1, i8, i8 {kybos.unsigned}, memref<2xi32>) {
  %c1 = arith.constant 1 : index
  %odd = arith.trunci %item : i64 to i1
  %byte = arith.trunci %item : i64 to i8
  %word = arith.trunci %item : i64 to i32
  %row = memref.alloca() : memref<2xi32>
  memref.store %word, %row[%c1] : memref<2xi32>
  kybos.return %big, %big, %odd, %byte, %byte, %row
      : i64, i64, i1, i8, i8, memref<2xi32>
}
)";

static void checkIntegerSums(Trial &trial) {
  constexpr int64_t count = 256 * 1000;
  constexpr int64_t big = std::numeric_limits<int64_t>::min() + 1;
  constexpr std::array<Int128, 7> expected{Int128{big} * count,
                                           Int128{uint64_t(big)} * count,
                                           count / 2,
                                           -count / 2,
                                           255 * count / 2,
                                           0,
                                           count * (count - 1) / 2};
  std::vector<ExactSum> sums = trial["tally"].sum(count, {big});
  std::vector<Estimate> means = trial["tally"].mean(count, {big});
  for (size_t i = 0; i < expected.size(); ++i)
    expect(sums.at(i).toInteger() == expected[i] &&
               means.at(i).sum() == sums[i],
           "column " + std::to_string(i) + " is right, not " + sums[i].str());
  expectSame(means[0].standardError(), 0.0, "the error of a constant");
  // The variance of 0, ..., n - 1 is n (n + 1) / 12.
  expectNear(means[6].standardError(), std::sqrt((count + 1) / 12.0L), 0.501,
             "the error of the items' mean");
}

static constexpr const char *shortsSource = R"(
memref.global "private" constant @signs : memref<2xi16> = dense<[-1, 1]>
kybos.kernel @shorts(%item: i64, %values: memref<?xi16>, %step: i16)
    -> (i16, i16 {kybos.unsigned}) {
  %one = arith.constant 1 : index
  %i = arith.index_cast %item : i64 to index
  %odd = arith.andi %i, %one : index
  %signs = memref.get_global @signs : memref<2xi16>
  %sign = memref.load %signs[%odd] : memref<2xi16>
  %value = memref.load %values[%i] : memref<?xi16>
  %signed = arith.muli %value, %sign : i16
  %next = arith.addi %value, %step : i16
  memref.store %next, %values[%i] : memref<?xi16>
  kybos.return %signed, %signed : i16, i16
}
)";

static void checkShortSums(Trial &trial) {
  constexpr int16_t step = -12345;
  std::vector<int16_t> values, after;
  int64_t asSigned = 0, asUnsigned = 0;
  for (int64_t i = 0; i < 10007; ++i) {
    values.push_back(static_cast<int16_t>(i * i));
    after.push_back(static_cast<int16_t>(i * i + step));
    asSigned += static_cast<int16_t>(i % 2 ? i * i : -i * i);
    asUnsigned += static_cast<uint16_t>(i % 2 ? i * i : -i * i);
  }
  Array array = Array::from(values);
  std::vector<ExactSum> sums = trial["shorts"].sum(array.size(), {array, step});
  expect(sums[0].toInteger() == asSigned, "the sum of i16 is right");
  expect(sums[1].toInteger() == asUnsigned, "the sum of u16 is right");
  expect(array.toVector<int16_t>() == after, "each item stores its own i16");
}

void addSumChecks(Checks &checks) {
  checks.push_back(
      {"sums.f32", forType<float>(readSource), checkFloatSums<float>});
  checks.push_back(
      {"sums.f64", forType<double>(readSource), checkFloatSums<double>});
  checks.push_back({"sums.integers", integersSource, checkIntegerSums});
  checks.push_back({"sums.i16", shortsSource, checkShortSums});
}

} // namespace kybos::conformance
