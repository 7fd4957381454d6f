// A generator's fills, the draws that share their code, and permutations.

#include "Check.h"
#include "kybos/Runtime/Fill.h"
#include "kybos/Runtime/Permutation.h"

#include <algorithm>

namespace kybos::conformance {

namespace {

/// Parameters, and the textbook moments that go with them.
struct Case {
  std::vector<double> parameters;
  double mean;
  double variance;
};

struct Family {
  std::string distribution;
  std::vector<DType> types;
  /// One for each method that the sampler has.
  std::vector<Case> cases;
};

/// Inside a block, and a little below 2^32 blocks.
constexpr GeneratorState start{0x0123456789abcdef, 0xfedcba9876543210,
                               (uint64_t{1} << 34) - 1001};
constexpr int64_t sampleCount = 8191;

} // namespace

static std::vector<DType> parameterTypes(const Family &family, DType dtype) {
  std::vector<DType> types;
  for (const DistributionParameter &parameter :
       getDistribution(family.distribution).parameters)
    types.push_back(
        parameter.dtype.value_or(dtype == DType::Bool ? DType::F32 : dtype));
  return types;
}

/// Declares the fill for scalars and for arrays, and a kernel that draws.
static std::string sourceFor(const Family &family, DType dtype,
                             const std::string &name) {
  std::string scalars, arrays, declared, operands;
  for (DType parameter : parameterTypes(family, dtype)) {
    std::string type = mlirType(parameter), comma = scalars.empty() ? "" : ", ";
    std::string operand = ", %p" + std::to_string(operands.size());
    scalars += comma + type;
    arrays += comma + "memref<?x" + type + ">";
    declared += operand + ": " + type;
    operands += operand;
  }
  std::string type = mlirType(dtype);
  bool isMixed = dtype == DType::Bool ||
                 std::ranges::any_of(
                     getDistribution(family.distribution).parameters,
                     [](const auto &one) { return one.dtype.has_value(); });
  std::string source;
  for (const std::string &types : {scalars, arrays})
    source += "kybos.declare_fill \"" + family.distribution + "\" : (" + types +
              ") -> " + type + "\n";
  return source + "kybos.kernel @" + name + "(%item: i64, %rng: !kybos.rng" +
         declared + ") -> " + type + " {\n  %x, %next = kybos.rng." +
         family.distribution + " %rng" + operands + " : " +
         (isMixed ? scalars + " -> " : "") + type +
         "\n  kybos.return %x : " + type + "\n}\n";
}

static void expectMoments(const Array &samples, const Case &expected) {
  Estimate deviations, squares;
  for (Scalar sample : elementsOf(samples)) {
    double value = sample.dtype() == DType::Bool
                       ? static_cast<double>(sample.bits())
                       : sample.as<double>();
    deviations.add(value - expected.mean);
    squares.add((value - expected.mean) * (value - expected.mean));
  }
  expect(std::abs(deviations.value()) < 4.5 * deviations.standardError(),
         "the mean is near " + Scalar(expected.mean).str());
  expect(std::abs(squares.value() - expected.variance) <
             4.5 * squares.standardError(),
         "the variance is near " + Scalar(expected.variance).str());
}

static Scalar toScalar(double value, DType dtype) {
  return (isFloat(dtype) ? Scalar(value) : Scalar(int64_t(value)))
      .convertTo(dtype);
}

/// Each case fills a row with scalar parameters, in two pieces. One fill with
/// arrays of parameters must then give all the rows again.
static void checkFamily(Trial &trial, const Family &family, DType dtype,
                        const std::string &name) {
  std::vector<DType> types = parameterTypes(family, dtype);
  Shape shape{std::ssize(family.cases), sampleCount};
  Array filled = Array::zeros(shape, dtype), drawn = Array::zeros(shape, dtype);
  Arguments columns;
  for (DType type : types)
    columns.emplace_back(Array::zeros({shape[0], 1}, type));

  Generator generator(start);
  for (int64_t row = 0; row < shape[0]; ++row) {
    const Case &current = family.cases[row];
    Arguments parameters;
    for (size_t i = 0; i < types.size(); ++i) {
      Scalar parameter = toScalar(current.parameters[i], types[i]);
      parameters.emplace_back(parameter);
      std::get<Array>(columns[i]).set({row, 0}, parameter);
    }
    Array samples = filled.select(0, row);
    for (const Array &piece : {samples.slice(0, 0, 2), samples.slice(0, 2, {})})
      fill(trial.program, generator, family.distribution, parameters, piece);
    expectMoments(samples, current);

    drawn.select(0, row).copyFrom(
        trial[name].map(sampleCount, parameters, {start})[0]);
    expectMoments(drawn.select(0, row), current);
  }
  expectDigest(name + ".fill", filled);
  expectDigest(name + ".draw", drawn);

  generator.setState(start);
  Array again = Array::zeros(shape, dtype);
  fill(trial.program, generator, family.distribution, columns, again);
  std::vector<Scalar> expected = elementsOf(filled);
  expectEach(again, filled.size(), "a fill with arrays of parameters",
             [&](int64_t i) { return expected[i]; });
}

static constexpr const char *bitsSource = R"(
kybos.declare_fill "bits" : () -> i32
kybos.declare_fill "bits" : () -> i64
)";

static void checkBits(Trial &trial) {
  auto draw = [&](Generator generator, int64_t count, DType dtype) {
    Array words = Array::zeros({count}, dtype);
    fill(trial.program, generator, "bits", {}, words);
    return words;
  };
  // What C++26 requires of std::philox4x32.
  expectSame(draw(Generator(20111115), 10000, DType::U32).get({9999}),
             uint32_t{1955073260}, "the 10,000th word");
  for (int64_t count : {0, 1, 3, 4, 257, 5000})
    expectEach(draw(Generator(start), count, DType::U32), count, "words",
               [](int64_t i) {
                 return Stream{start.seed, start.stream}.word(start.position +
                                                              i);
               });
  Stream wide = Stream{start.seed, start.stream}.derive(0x201);
  expectEach(draw(Generator(start), 5000, DType::U64), 5000, "wide words",
             [&](int64_t i) {
               Stream pair = wide.child((start.position + i) / 2);
               return (start.position + i) % 2 ? pair.stream : pair.seed;
             });
}

static constexpr const char *permuteSource = R"(
kybos.kernel @permute(%item: i64, %size: i64, %seed: i64, %stream: i64) -> i64 {
  %element = kybos.permute %item of %size key %seed, %stream
  kybos.return %element : i64
}
)";

static void checkPermutation(Trial &trial) {
  for (int64_t size : std::initializer_list<int64_t>{
           1, 5, 16, 17, 1025, (int64_t{1} << 32) + 1, INT64_MAX}) {
    Permutation host(size, start);
    Items items = Items::range(std::max<int64_t>(size - 1025, 0), size);
    Array elements = trial["permute"].map(
        items, {size, int64_t(host.key().seed), int64_t(host.key().stream)})[0];
    expectEach(elements, items.count, "a permutation",
               [&](int64_t i) { return host[items.first + i]; });
    if (size == 1025 || size == INT64_MAX)
      expectDigest("permutation." + std::to_string(size), elements);
  }
}

void addFillChecks(Checks &checks) {
  using enum DType;
  const std::vector<Family> families{
      {"uniform", {F32, F64}, {{{0, 1}, 0.5, 1.0 / 12}, {{-7, 5}, -1, 12}}},
      {"normal", {F32, F64}, {{{0, 1}, 0, 1}, {{-3, 0.1}, -3, 0.01}}},
      {"exponential", {F32, F64}, {{{1}, 1, 1}, {{30}, 30, 900}}},
      {"integers",
       {I32, I64},
       {{{1, 7}, 3.5, 35.0 / 12}, {{-0x1p31, 0x1p30}, -0x1p29, 0.75 * 0x1p60}}},
      {"bernoulli", {Bool}, {{{0.3}, 0.3, 0.21}, {{0.99}, 0.99, 0.0099}}},
      {"gamma",
       {F32, F64},
       {{{0.25, 2}, 0.5, 1}, {{2.5, 2}, 5, 10}, {{1e6, 1}, 1e6, 1e6}}},
      {"beta",
       {F32, F64},
       {{{2, 3}, 0.4, 0.04},
        {{0.25, 0.75}, 0.25, 3.0 / 32},
        {{0.5, 1.5}, 0.25, 1.0 / 16}}},
      {"poisson", {I64}, {{{3}, 3, 3}, {{12}, 12, 12}, {{1e15}, 1e15, 1e15}}},
      {"binomial",
       {I64},
       {{{20, 0.25}, 5, 3.75},
        {{100, 0.8}, 80, 16},
        {{1e12, 0.5}, 5e11, 2.5e11}}},
  };
  checks.push_back({"bits", bitsSource, checkBits});
  for (const Family &family : families)
    for (DType dtype : family.types) {
      std::string name =
          family.distribution + "." + std::string(toString(dtype));
      checks.push_back(
          {name, sourceFor(family, dtype, name),
           [=](Trial &trial) { checkFamily(trial, family, dtype, name); }});
    }
  checks.push_back({"permutation", permuteSource, checkPermutation});
}

} // namespace kybos::conformance
