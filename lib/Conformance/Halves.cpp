// Conversions of f16 and bf16, against the host's, which scale and round floats
// where a kernel moves bits.

#include "Check.h"

namespace kybos::conformance {

static constexpr const char *widenSource = R"(
kybos.kernel @widen.$H(%item: i64) -> ($H, f32, f64) {
  %bits = arith.trunci %item : i64 to i16
  %half = arith.bitcast %bits : i16 to $H
  %single = arith.extf %half : $H to f32
  %double = arith.extf %half : $H to f64
  kybos.return %half, %single, %double : $H, f32, f64
}
)";

static constexpr const char *narrowSource = R"(
kybos.kernel @narrow.$T.$H(%item: i64, %values: memref<?x$T>, %noise: i32) -> ($H, $H) {
  %i = arith.index_cast %item : i64 to index
  %x = memref.load %values[%i] : memref<?x$T>
  %nearest = arith.truncf %x : $T to $H
  %random = kybos.round %x, %noise : $T to $H
  kybos.return %nearest, %random : $H, $H
}
)";

static std::string forHalf(const std::string &text, DType half) {
  return replaceAll(text, "$H", toString(half));
}

static void checkWidening(Trial &trial, DType half) {
  constexpr int64_t count = 1 << 16;
  std::vector<Array> results = trial[forHalf("widen.$H", half)].map(count);
  for (const Array &result : results)
    expectEach(result, count, "a widened value", [&](int64_t bits) {
      return Scalar::fromBits(half, bits).convertTo(result.dtype());
    });
}

namespace {
/// Values from one half towards the next, and the bits of that half.
template <typename T>
struct Stretch {
  std::vector<T> values;
  std::vector<uint64_t> below;
  std::vector<double> fractions;
};
} // namespace

template <typename T>
static Stretch<T> betweenHalves(DType half) {
  Stretch<T> all;
  auto valueOf = [&](uint64_t bits) {
    return Scalar::fromBits(half, bits).as<double>();
  };
  for (uint64_t bits = 0; std::isfinite(valueOf(bits));
       bits += bits < 3 ? 1 : 7) {
    double low = valueOf(bits), high = valueOf(bits + 1);
    double step = std::isfinite(high) ? high - low : low - valueOf(bits - 1);
    for (double fraction :
         {0.0, 0x1p-12, 0.25, 0.5 - 0x1p-12, 0.5, 0.5 + 0x1p-12, 0.75})
      for (uint64_t sign : {0, 0x8000}) {
        all.values.push_back(T((sign ? -1 : 1) * (low + fraction * step)));
        all.below.push_back(sign | bits);
        all.fractions.push_back(fraction);
      }
  }
  return all;
}

template <typename T>
static void checkNarrowing(Trial &trial, DType half) {
  Kernel narrow = trial[forHalf(forType<T>("narrow.$T.$H"), half)];
  Stretch<T> all = betweenHalves<T>(half);
  auto count = std::ssize(all.values);
  for (uint32_t noise : {0U, 0xBFFFFFFFU, 0xC0000000U, 0xFFFFFFFFU}) {
    std::vector<Array> results =
        narrow.map(count, {Array::from(all.values), int32_t(noise)});
    expectEach(results[0], count, "the nearest value", [&](int64_t i) {
      bool isOdd = all.below[i] % 2 == 1;
      return Scalar::fromBits(half, all.below[i] +
                                        (all.fractions[i] > 0.5 ||
                                         (all.fractions[i] == 0.5 && isOdd)));
    });
    expectEach(results[1], count, "a value rounded at random", [&](int64_t i) {
      return Scalar::fromBits(
          half, all.below[i] + (all.fractions[i] + noise * 0x1p-32 >= 1));
    });
  }

  using Limits = std::numeric_limits<T>;
  std::vector<T> ends{Limits::max(), -Limits::infinity(), Limits::quiet_NaN(),
                      Limits::denorm_min()};
  std::vector<T> rounded{Limits::infinity(), -Limits::infinity(),
                         Limits::quiet_NaN(), 0};
  expectEach(narrow.map(4, {Array::from(ends), 0})[0], 4, "an extreme value",
             [&](int64_t i) { return Scalar(rounded[i]).convertTo(half); });
}

void addHalfChecks(Checks &checks) {
  for (DType half : {DType::F16, DType::BF16})
    checks.push_back({forHalf("halves.$H", half),
                      forHalf(widenSource + forType<float>(narrowSource) +
                                  forType<double>(narrowSource),
                              half),
                      [half](Trial &trial) {
                        checkWidening(trial, half);
                        checkNarrowing<float>(trial, half);
                        checkNarrowing<double>(trial, half);
                      }});
}

} // namespace kybos::conformance
