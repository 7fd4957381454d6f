// Draws in kernels, against docs/streams.md as the host reads it.

#include "Check.h"

#include <numbers>

namespace kybos::conformance {

namespace {

/// An item's stream, with its count of draws in each family.
class ItemStream {
public:
  explicit ItemStream(Stream stream) : stream(stream) {}
  ItemStream(const GeneratorState &state, int64_t item)
      : stream(state.launchStream()) {
    stream.stream += item;
  }

  template <typename Word>
  Word word() {
    return wordAt<Word>(stream, familyOf<Word>, counts[familyOf<Word>]++);
  }

  /// Lemire's method, with its threshold computed up front.
  template <typename Word>
  Word below(Word span) {
    Stream retries = stream.derive(streamTag::firstLibraryTag + familyOf<Word>);
    retries.stream += counts[familyOf<Word>];
    Word bits = word<Word>();
    for (uint64_t block = 0; Word(bits * span) < Word(-span) % span; ++block)
      bits = wordAt<Word>(retries, 0, block * perBlock<Word>);
    __extension__ using Wide = unsigned __int128;
    return static_cast<Word>(Wide{bits} * span >> 8 * sizeof(Word));
  }

  template <typename Word>
  long double exponential() {
    return negatedLog(word<Word>());
  }

  template <typename Word>
  long double normal() {
    constexpr uint64_t family = 2 + familyOf<Word>;
    uint64_t count = counts[family]++;
    auto radius = wordAt<Word>(stream, family, count & ~uint64_t{1});
    auto angle = wordAt<Word>(stream, family, count | 1);
    long double quarters = sizeof(Word) == 4
                               ? float(int32_t(angle) >> 1 | 1) * 0x1p-31L
                               : (angle >> 12 | 1) * 0x1p-52L - 0.5L;
    long double radians = quarters * std::numbers::pi_v<long double> / 2;
    bool isSine = (count ^ angle >> 1) & 1;
    return std::sqrt(2 * negatedLog(radius)) * (angle & 1 ? -1 : 1) *
           (isSine ? std::sin(radians) : std::cos(radians));
  }

  ItemStream foldIn(uint64_t value) const {
    return ItemStream(stream.derive(streamTag::foldIn).child(value));
  }

private:
  template <typename Word>
  static constexpr uint32_t familyOf = sizeof(Word) == 8;
  template <typename Word>
  static constexpr uint64_t perBlock = 16 / sizeof(Word);

  template <typename Word>
  static Word wordAt(Stream stream, uint64_t family, uint64_t count) {
    return std::bit_cast<std::array<Word, perBlock<Word>>>(stream.block(
        family << 56 | count / perBlock<Word>))[count % perBlock<Word>];
  }

  template <typename Word>
  static long double negatedLog(Word bits) {
    return -std::log(sizeof(Word) == 4 ? float(bits >> 1 | 1) * 0x1p-31L
                                       : ((bits >> 12) + 0.5L) * 0x1p-52L);
  }

  Stream stream;
  std::array<uint64_t, 4> counts{};
};

constexpr GeneratorState state{0x0123456789abcdef, 0xfedcba9876543210, 7};
// The items lie on both sides of 2^32.
constexpr int64_t itemCount = 300;
const Items items = Items::range((int64_t{1} << 32) - 150,
                                 (int64_t{1} << 32) - 150 + itemCount);

} // namespace

static constexpr const char *philoxSource = R"(
kybos.kernel @philox(%item: i64, %seed: i64, %stream: i64, %block: i64)
    -> (i32, i32, i32, i32) {
  %own = arith.addi %stream, %item : i64
  %w:4 = kybos.philox %seed, %own, %block
  kybos.return %w#0, %w#1, %w#2, %w#3 : i32, i32, i32, i32
}
)";

/// Random123's known answers.
static void checkPhilox(Trial &trial) {
  auto run = [&](uint64_t seed, uint64_t stream, uint64_t block,
                 PhiloxBlock expected) {
    auto words = trial["philox"].map(
        100, {int64_t(seed), int64_t(stream - 77), int64_t(block)});
    for (size_t i = 0; i < 4; ++i)
      expectSame(words[i].get({77}), int32_t(expected[i]), "a word");
  };
  run(0, 0, 0, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  run(~0ULL, ~0ULL, ~0ULL, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
  run(0x299f31d0a4093822, 0x0370734413198a2e, 0x85a308d3243f6a88,
      {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

static constexpr const char *sharedSource = R"(
kybos.kernel @shared_digit(%item: i64, %seed: i64, %stream: i64) -> (i32, i32, i32) {
  %own = arith.addi %stream, %item : i64
  %reversed = arith.subi %stream, %item : i64
  %a = kybos.shared_digit %seed, %own
  %b = kybos.shared_digit %seed, %reversed
  %c = kybos.shared_digit %stream, %own
  kybos.return %a, %b, %c : i32, i32, i32
}
)";

/// A vector unit keeps these digits from one vector of items to the next.
static void checkSharedDigits(Trial &trial) {
  constexpr int64_t count = 3000;
  auto digitOf = [](uint64_t seed, uint64_t number) {
    PhiloxBlock words = Stream{seed, number - number % 8}.block(0xFEULL << 56);
    return int32_t{std::bit_cast<std::array<uint16_t, 8>>(words)[number % 8]};
  };
  for (uint64_t seed : {uint64_t{0}, state.seed})
    for (uint64_t first : {0ULL, 5ULL, 249ULL, (1ULL << 32) - 1001, -1001ULL}) {
      auto digits =
          trial["shared_digit"].map(count, {int64_t(seed), int64_t(first)});
      expectEach(digits[0], count, "digits",
                 [&](int64_t i) { return digitOf(seed, first + i); });
      expectEach(digits[1], count, "digits in reverse",
                 [&](int64_t i) { return digitOf(seed, first - i); });
      expectEach(digits[2], count, "another seed's digits",
                 [&](int64_t i) { return digitOf(first, first + i); });
    }
}

/// Rows of draws that take turns, with $W the integer as wide as $T.
static constexpr const char *drawsSource = R"(
kybos.kernel @draws.$T(%item: i64, %rng: !kybos.rng, %low: $W, %high: $W)
    -> (memref<5x$W>, memref<5x$T>, memref<5x$T>, memref<5x$T>, memref<5x$W>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %bits = memref.alloca() : memref<5x$W>
  %uniforms = memref.alloca() : memref<5x$T>
  %normals = memref.alloca() : memref<5x$T>
  %exponentials = memref.alloca() : memref<5x$T>
  %integers = memref.alloca() : memref<5x$W>
  %end = scf.for %j = %c0 to %c5 step %c1 iter_args(%r0 = %rng) -> !kybos.rng {
    %b, %r1 = kybos.rng.bits %r0 : $W
    %u, %r2 = kybos.rng.uniform %r1 : $T
    %z, %r3 = kybos.rng.normal %r2 : $T
    %unused, %r4 = kybos.rng.uniform %r3 : $T
    %e, %r5 = kybos.rng.exponential %r4 : $T
    %k, %r6 = kybos.rng.integers %r5, %low, %high : $W
    memref.store %b, %bits[%j] : memref<5x$W>
    memref.store %u, %uniforms[%j] : memref<5x$T>
    memref.store %z, %normals[%j] : memref<5x$T>
    memref.store %e, %exponentials[%j] : memref<5x$T>
    memref.store %k, %integers[%j] : memref<5x$W>
    scf.yield %r6 : !kybos.rng
  }
  kybos.return %bits, %uniforms, %normals, %exponentials, %integers
      : memref<5x$W>, memref<5x$T>, memref<5x$T>, memref<5x$T>, memref<5x$W>
}
)";

template <typename T, typename Signed>
static void checkDraws(Trial &trial) {
  using Word = std::make_unsigned_t<Signed>;
  constexpr int digits = std::numeric_limits<T>::digits;
  // A quarter of the words would bias this range.
  constexpr Signed low = std::numeric_limits<Signed>::min(), high = -(low / 2);
  auto rows = trial[forType<T>("draws.$T")].map(items, {low, high}, {state});
  std::vector<std::vector<Scalar>> drawn;
  for (const Array &row : rows)
    drawn.push_back(elementsOf(row));

  for (int64_t i = 0; i < itemCount; ++i) {
    ItemStream stream(state, items.first + i);
    for (int64_t at = 5 * i; at < 5 * i + 5; ++at) {
      expectSame(drawn[0][at], Signed(stream.word<Word>()), "a word");
      expectSame(drawn[1][at],
                 std::ldexp(T(stream.word<Word>() >> (8 * sizeof(T) - digits)),
                            -digits),
                 "a uniform");
      expectNear(drawn[2][at], stream.normal<Word>(), 4, "a normal");
      stream.word<Word>();
      expectNear(drawn[3][at], stream.exponential<Word>(), 2, "an exponential");
      expectSame(drawn[4][at],
                 Signed(low + stream.below<Word>(Word(high) - Word(low))),
                 "an integer");
    }
  }
  expectDigest(forType<T>("draw.normal.$T"), rows[2]);
  expectDigest(forType<T>("draw.exponential.$T"), rows[3]);
}

/// Each item draws as often as its own words say, so that the lanes of a vector
/// stand at different places in their blocks.
static constexpr const char *divergentSource = R"(
kybos.kernel @draws.divergent(%item: i64, %rng: !kybos.rng) -> (i32, i64, i32) {
  %zero = arith.constant 0 : i32
  %seven = arith.constant 7 : i32
  %end:2 = scf.while (%hash = %zero, %r0 = %rng)
      : (i32, !kybos.rng) -> (i32, !kybos.rng) {
    %w, %r1 = kybos.rng.bits %r0 : i32
    %mixed = arith.xori %hash, %w : i32
    %bits = arith.andi %w, %seven : i32
    %more = arith.cmpi ne, %bits, %zero : i32
    scf.condition(%more) %mixed, %r1 : i32, !kybos.rng
  } do {
  ^bb0(%hash: i32, %r1: !kybos.rng):
    %negative = arith.cmpi slt, %hash, %zero : i32
    %next:2 = scf.if %negative -> (i32, !kybos.rng) {
      %w, %r2 = kybos.rng.bits %r1 : i32
      %sum = arith.addi %hash, %w : i32
      scf.yield %sum, %r2 : i32, !kybos.rng
    } else {
      %unused, %r2 = kybos.rng.bits %r1 : i64
      scf.yield %hash, %r2 : i32, !kybos.rng
    }
    scf.yield %next#0, %next#1 : i32, !kybos.rng
  }
  %wide, %last = kybos.rng.bits %end#1 : i64
  %child = kybos.rng.fold_in %last, %wide
  %folded, %rest = kybos.rng.bits %child : i32
  kybos.return %end#0, %wide, %folded : i32, i64, i32
}
)";

static void checkDivergentDraws(Trial &trial) {
  auto results = trial["draws.divergent"].map(items, {}, {state});
  auto model = [](int64_t i) -> std::array<Scalar, 3> {
    ItemStream stream(state, items.first + i);
    uint32_t hash = 0;
    while (true) {
      auto word = stream.word<uint32_t>();
      hash ^= word;
      if (word % 8 == 0)
        break;
      if (int32_t(hash) < 0)
        hash += stream.word<uint32_t>();
      else
        stream.word<uint64_t>();
    }
    auto wide = stream.word<uint64_t>();
    return {int32_t(hash), int64_t(wide),
            int32_t(stream.foldIn(wide).word<uint32_t>())};
  };
  for (size_t k = 0; k < 3; ++k)
    expectEach(results[k], itemCount, "result " + std::to_string(k),
               [&](int64_t i) { return model(i)[k]; });
}

static constexpr const char *fastSource = R"(
kybos.kernel @draws.fast(%item: i64, %rng: !kybos.rng)
    -> (f32, f32, f32, f32, f32, f32, f32, f32) attributes {precision = "fast"} {
  %x, %r1 = kybos.rng.normal %rng : f32
  %y, %r2 = kybos.rng.normal %r1 : f32
  %u, %r3 = kybos.rng.uniform %r2 : f32
  %exp = math.exp %u : f32
  %log = math.log %u : f32
  %sin = math.sin %u : f32
  %cos = math.cos %u : f32
  %root = math.sqrt %u : f32
  kybos.return %x, %y, %u, %exp, %log, %sin, %cos, %root
      : f32, f32, f32, f32, f32, f32, f32, f32
}
)";

/// A fast kernel takes the same words, and its values are close.
static void checkFastDraws(Trial &trial) {
  auto results = trial["draws.fast"].map(items, {}, {state});
  for (int64_t i = 0; i < itemCount; ++i) {
    ItemStream stream(state, items.first + i);
    long double x = stream.normal<uint32_t>(), y = stream.normal<uint32_t>();
    long double u = (stream.word<uint32_t>() >> 8) * 0x1p-24L;
    expectSame(results[2].get({i}), float(u), "a uniform");
    std::array expected{x,           y,           u,           std::exp(u),
                        std::log(u), std::sin(u), std::cos(u), std::sqrt(u)};
    for (size_t k = 0; k < expected.size(); ++k)
      expect(std::abs(results[k].get({i}).as<double>() - expected[k]) < 1e-5,
             "result " + std::to_string(k) + " is within 1e-5");
  }
}

void addDrawChecks(Checks &checks) {
  checks.insert(
      checks.end(),
      {{"draws.philox", philoxSource, checkPhilox},
       {"draws.shared", sharedSource, checkSharedDigits},
       {"draws.f32", replaceAll(forType<float>(drawsSource), "$W", "i32"),
        checkDraws<float, int32_t>},
       {"draws.f64", replaceAll(forType<double>(drawsSource), "$W", "i64"),
        checkDraws<double, int64_t>},
       {"draws.divergent", divergentSource, checkDivergentDraws},
       {"draws.fast", fastSource, checkFastDraws}});
}

} // namespace kybos::conformance
