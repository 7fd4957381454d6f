// Views, gathers and scatters, local arrays, tables and atomic adds.

#include "Check.h"

#include <numeric>

namespace kybos::conformance {

static Array countTo(int32_t size) {
  std::vector<int32_t> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0);
  return Array::from(numbers);
}

/// Copies a matrix, with its columns indexed from the end.
static constexpr const char *viewsSource = R"(
kybos.kernel @views(%item: i64, %from: memref<?x?xi32>, %to: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %row = arith.index_cast %item : i64 to index
  %columns = memref.dim %to, %c1 : memref<?x?xi32>
  scf.for %column = %c0 to %columns step %c1 {
    %negative = arith.subi %column, %columns : index
    %x = memref.load %from[%row, %negative] : memref<?x?xi32>
    memref.store %x, %to[%row, %column] : memref<?x?xi32>
  }
  kybos.return
}
)";

static void checkViews(Trial &trial) {
  Array matrix = countTo(150 * 150).reshape({150, 150});
  auto run = [&](const std::string &what, const Array &view,
                 int64_t (*element)(int64_t, int64_t)) {
    int64_t rows = view.shape()[0], columns = view.shape()[1];
    for (const Array &to :
         {Array::zeros({rows, columns}, DType::I32),
          Array::zeros({columns, rows}, DType::I32).swapAxes(0, 1)}) {
      trial["views"].launch(rows, {view, to});
      expectEach(to, rows * columns, what, [&](int64_t i) {
        return int32_t(element(i / columns, i % columns));
      });
    }
  };
  run("a matrix", matrix, [](int64_t i, int64_t j) { return 150 * i + j; });
  run("a transpose", matrix.swapAxes(0, 1),
      [](int64_t i, int64_t j) { return 150 * j + i; });
  run("a reversed slice", matrix.slice(0, {}, {}, -1).slice(1, 5, 20, 2),
      [](int64_t i, int64_t j) { return 150 * (149 - i) + 5 + 2 * j; });
  run("a broadcast row", matrix.select(0, 3).broadcastTo({70, 150}),
      [](int64_t, int64_t j) { return 450 + j; });
}

/// Neighbouring items write neighbouring bytes, and only some of them do.
static constexpr const char *bytesSource = R"(
kybos.kernel @bytes(%item: i64, %order: memref<?xi32>, %flags: memref<?xi1>,
                    %marks: memref<?xi8>) -> i1 {
  %i = arith.index_cast %item : i64 to index
  %j32 = memref.load %order[%i] : memref<?xi32>
  %j = arith.index_cast %j32 : i32 to index
  %flag = memref.load %flags[%j] : memref<?xi1>
  scf.if %flag {
    %mark = arith.trunci %item : i64 to i8
    memref.store %mark, %marks[%j] : memref<?xi8>
  }
  kybos.return %flag : i1
}
)";

static void checkBytes(Trial &trial) {
  constexpr int32_t size = 1003;
  std::vector<uint8_t> flags(size);
  for (int32_t i = 0; i < size; ++i)
    flags[i] = i % 3 != 0;
  Array marks = Array::from(std::vector<int8_t>(size, -1));
  Array seen = trial["bytes"].map(
      size, {countTo(size).slice(0, {}, {}, -1),
             Array::from(flags).reinterpret(DType::Bool), marks})[0];
  expectEach(seen, size, "gathered flags",
             [&](int64_t i) { return flags[size - 1 - i] != 0; });
  expectEach(marks, size, "scattered bytes",
             [&](int64_t j) { return int8_t(flags[j] ? size - 1 - j : -1); });
}

static constexpr const char *maskedSource = R"(
kybos.kernel @masked(%item: i64, %out: memref<?xi32>) {
  %i = arith.index_cast %item : i64 to index
  %odd = arith.trunci %item : i64 to i1
  scf.if %odd {
    %zero = arith.constant 0 : i32
    memref.store %zero, %out[%i] : memref<?xi32>
  }
  kybos.return
}
)";

static void checkMasked(Trial &trial) {
  Array out = countTo(300);
  trial["masked"].launch(Items::range(3, 201), {out});
  expectEach(out, 300, "a row with gaps", [](int64_t i) {
    return int32_t(i % 2 && i >= 3 && i < 201 ? 0 : i);
  });
}

/// Tallies the digits of the item's square in base $N, weighed by a table.
static constexpr const char *localsSource = R"(
memref.global "private" constant @weights$N : memref<3xi32> = dense<[1, 10, 100]>
kybos.kernel @locals$N(%item: i64) -> memref<$Nxi32> {
  %zero = arith.constant 0 : index
  %three = arith.constant 3 : index
  %base = arith.constant $N : index
  %weights = memref.get_global @weights$N : memref<3xi32>
  %tally = memref.alloca() : memref<$Nxi32>
  %i = arith.index_cast %item : i64 to index
  %square = arith.muli %i, %i : index
  %end = scf.while (%n = %square) : (index) -> index {
    %more = arith.cmpi ne, %n, %zero : index
    scf.condition(%more) %n : index
  } do {
  ^bb0(%n: index):
    %digit = arith.remui %n, %base : index
    %kind = arith.remui %n, %three : index
    %weight = memref.load %weights[%kind] : memref<3xi32>
    %old = memref.load %tally[%digit] : memref<$Nxi32>
    %new = arith.addi %old, %weight : i32
    memref.store %new, %tally[%digit] : memref<$Nxi32>
    %rest = arith.divui %n, %base : index
    scf.yield %rest : index
  }
  kybos.return %tally : memref<$Nxi32>
}
)";

static Check localsCheck(int64_t base) {
  std::string digits = std::to_string(base);
  auto run = [=](Trial &trial) {
    expectEach(trial["locals" + digits].map(200)[0], 200 * base, "the tally",
               [&](int64_t element) {
                 int64_t item = element / base;
                 int32_t total = 0;
                 for (int64_t n = item * item; n != 0; n /= base)
                   if (n % base == element % base)
                     total += std::array{1, 10, 100}[n % 3];
                 return total;
               });
  };
  return {"arrays.local" + digits, replaceAll(localsSource, "$N", digits), run};
}

static constexpr const char *atomicSource = R"(
kybos.kernel @atomic.$T(%item: i64, %bins: memref<?x$T>, %weight: $T) {
  %seven = arith.constant 7 : index
  %i = arith.index_cast %item : i64 to index
  %bin = arith.remui %i, %seven : index
  %odd = arith.trunci %item : i64 to i1
  scf.if %odd {
    %old = memref.atomic_rmw addi %weight, %bins[%bin] : ($T, memref<?x$T>) -> $T
  }
  kybos.return
}
)";

template <typename T>
static Check atomicCheck(T weight) {
  auto run = [weight](Trial &trial) {
    Array bins = Array::zeros({7}, dtypeOf<T>);
    trial[forType<T>("atomic.$T")].launch(14 * 10000, {bins, weight});
    expectEach(bins, 7, "the bins", [&](int64_t) { return T(10000 * weight); });
  };
  return {forType<T>("arrays.atomic.$T"), forType<T>(atomicSource), run};
}

void addArrayChecks(Checks &checks) {
  checks.insert(checks.end(), {{"arrays.views", viewsSource, checkViews},
                               {"arrays.bytes", bytesSource, checkBytes},
                               {"arrays.masked", maskedSource, checkMasked},
                               localsCheck(4),
                               localsCheck(37),
                               atomicCheck<int32_t>(-3),
                               atomicCheck<int64_t>(3000000001)});
}

} // namespace kybos::conformance
