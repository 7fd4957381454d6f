// Sobol points: that they are nets, that draws invert them, and their digests.

#include "Check.h"

#include <numbers>
#include <set>

namespace kybos::conformance {

/// The first two coordinates, and one after a number of others.
static constexpr const char *pointsSource = R"(
kybos.kernel @sobol.points(%item: i64, %rng: !kybos.rng, %skipped: i64)
    -> (i32, i32, i32) attributes {engine = "sobol"} {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %x, %second = kybos.rng.bits %rng : i32
  %y, %third = kybos.rng.bits %second : i32
  %last:2 = scf.for %k = %zero to %skipped step %one
      iter_args(%word = %y, %now = %third) -> (i32, !kybos.rng) : i64 {
    %drawn, %next = kybos.rng.bits %now : i32
    scf.yield %drawn, %next : i32, !kybos.rng
  }
  kybos.return %x, %y, %last#0 : i32, i32, i32
}
)";

static constexpr int digits = 6;

/// Whether one replicate has a point in each cell of a grid.
static bool fillsGrid(const std::vector<int32_t> &xs, int xDigits,
                      const std::vector<int32_t> &ys, uint32_t replicate,
                      uint32_t replicates) {
  auto leading = [](int32_t word, int count) {
    return uint64_t{static_cast<uint32_t>(word)} >> (32 - count);
  };
  std::set<std::pair<uint64_t, uint64_t>> cells;
  for (size_t i = replicate; i < xs.size(); i += replicates)
    cells.emplace(leading(xs[i], xDigits), leading(ys[i], digits - xDigits));
  return cells.size() == 1 << digits;
}

static void checkPoints(Trial &trial) {
  struct Case {
    uint32_t replicates;
    int64_t firstPoint, skipped;
  };
  std::vector<int32_t> all;
  for (auto [replicates, firstPoint, skipped] :
       {Case{4, 0, 30}, Case{3, int64_t{1} << 32, 515}}) {
    Items items = Items::range(replicates * firstPoint,
                               replicates * (firstPoint + (1 << digits)));
    auto results = trial["sobol.points"].map(
        items, {skipped}, {.generator = Generator::sobol(5, replicates)});
    auto xs = results[0].toVector<int32_t>(),
         ys = results[1].toVector<int32_t>();
    auto zs = results[2].toVector<int32_t>();
    for (uint32_t replicate = 0; replicate < replicates; ++replicate) {
      for (int xDigits = 0; xDigits <= digits; ++xDigits)
        expect(fillsGrid(xs, xDigits, ys, replicate, replicates),
               "the first two dimensions are a net");
      expect(fillsGrid(zs, digits, ys, replicate, replicates),
             "a later dimension has a point in each interval");
    }
    for (const auto &words : {xs, ys, zs})
      all.insert(all.end(), words.begin(), words.end());
  }
  expectDigest("sobol.points", Array::from(all));
}

/// One coordinate, drawn in two ways.
static constexpr const char *drawsSource = R"(
kybos.kernel @sobol.draws.$T(%item: i64, %rng: !kybos.rng) -> ($T, $T)
    attributes {engine = "sobol"} {
  %u, %afterUniform = kybos.rng.uniform %rng : $T
  %z, %afterNormal = kybos.rng.normal %rng : $T
  kybos.return %u, %z : $T, $T
}
)";

template <typename T>
static Check drawsCheck() {
  std::string name = forType<T>("sobol.draws.$T");
  auto run = [=](Trial &trial) {
    constexpr int64_t count = 1024;
    auto results =
        trial[name].map(count, {}, {.generator = Generator::sobol(6, 16)});
    std::vector<T> uniforms = results[0].template toVector<T>();
    std::vector<T> normals = results[1].template toVector<T>();
    for (int64_t i = 0; i < count; ++i) {
      long double chance =
          erfcl(-normals[i] / std::numbers::sqrt2_v<long double>) / 2;
      expect(std::abs(chance - uniforms[i]) <=
                 2 * std::numeric_limits<T>::epsilon(),
             "a normal is the quantile of its coordinate");
    }
    normals.insert(normals.end(), uniforms.begin(), uniforms.end());
    expectDigest(name, Array::from(normals));
  };
  return {name, forType<T>(drawsSource), run};
}

void addSobolChecks(Checks &checks) {
  checks.insert(checks.end(), {{"sobol.points", pointsSource, checkPoints},
                               drawsCheck<float>(),
                               drawsCheck<double>()});
}

} // namespace kybos::conformance
