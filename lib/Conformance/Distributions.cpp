// The distributions of docs/distributions.md. A kernel draws from several, and
// neighbouring items have different parameters, so a vector takes every path.

#include "Check.h"
#include "kybos/Runtime/Distribution.h"

namespace kybos::conformance {

namespace {

/// The chance of a sample that is at most `point`, from SciPy or mpmath.
struct Share {
  double point;
  double chance;
};

struct Case {
  std::vector<double> parameters;
  Share lower;
  Share upper;
};

struct Sampled {
  std::string distribution;
  std::vector<Case> cases;
};
using Together = std::vector<Sampled>;

/// Item i has row i modulo this of the parameters. Every count of cases
/// divides it.
constexpr int64_t rowCount = 6;
constexpr int64_t itemCount = 1001 * rowCount;
constexpr GeneratorState state{0x0123456789abcdef, 0xfedcba9876543210, 11};

} // namespace

static Together quantiles() {
  return {
      {"lognormal",
       {{{0.5, 0.25}, {1.446, 0.2999}, {1.701, 0.5497}},
        {{-20, 400}, {1.731e-22, 0.4700}, {2.436e26, 0.5800}}}},
      {"gumbel",
       {{{1, 2}, {0.6287, 0.3000}, {2.029, 0.5500}},
        {{0, 1e-36}, {-1.856e-37, 0.3000}, {5.144e-37, 0.5500}}}},
      {"laplace",
       {{{-3, 0.5}, {-3.255, 0.3002}, {-2.947, 0.5503}},
        {{0, 1e38}, {-5.108e37, 0.3000}, {1.054e37, 0.5500}}}},
      {"logistic", {{{2, 3}, {-0.5419, 0.3000}, {2.602, 0.5500}}}},
      {"pareto",
       {{{3}, {0.1262, 0.2999}, {0.305, 0.5500}},
        {{0.01}, {3.092e15, 0.3000}, {4.773e34, 0.5500}}}},
      {"power",
       {{{2.5}, {0.6178, 0.3000}, {0.7873, 0.5500}},
        {{0.01}, {7.889e-31, 0.5000}, {2.037e-10, 0.8000}}}},
      {"rayleigh", {{{2}, {1.689, 0.2999}, {2.527, 0.5499}}}},
      {"weibull",
       {{{1.5}, {0.5029, 0.3000}, {0.8607, 0.5500}},
        {{0.01}, {1.209e-16, 0.5000}, {4.65e20, 0.8000}}}},
      {"triangular",
       {{{-1, 0.5, 4}, {0.5, 0.3000}, {1.194, 0.5501}},
        {{0, 0, 1e-36}, {1.633e-37, 0.2999}, {3.292e-37, 0.5500}}}},
  };
}

static Together angles() {
  return {
      {"standard_cauchy", {{{}, {-0.7265, 0.3000}, {0.1584, 0.5500}}}},
      {"standard_t",
       {{{5}, {-0.5594, 0.3000}, {0.1322, 0.5500}},
        {{0.02}, {-8.819e9, 0.3000}, {13.83, 0.5500}}}},
      {"vonmises",
       {{{-100, 0.5}, {-0.5779, 0.3000}, {0.5337, 0.5500}},
        {{0, 1e12}, {-5.244e-7, 0.3000}, {1.257e-7, 0.5500}}}},
      {"wald",
       {{{1, 3}, {0.6447, 0.3000}, {0.9217, 0.5500}},
        {{1e15, 1e-15}, {9.309e-16, 0.3000}, {2.799e-15, 0.5500}}}},
  };
}

static Together chiSquares() {
  return {
      {"loggamma",
       {{{0.001}, {-1205, 0.2999}, {-598.4, 0.5500}},
        {{50}, {3.83, 0.2999}, {3.923, 0.5497}}}},
      {"noncentral_chisquare",
       {{{0.01, 3}, {0.4863, 0.3000}, {2.336, 0.5500}},
        {{5, 100000}, {99670, 0.2986}, {100100, 0.5603}}}},
      {"noncentral_f",
       {{{3, 20, 3}, {1.092, 0.3002}, {1.944, 0.5499}},
        {{0.5, 1, 1}, {0.3258, 0.3000}, {3.094, 0.5500}}}},
      {"chisquare", {{{3}, {1.424, 0.3001}, {2.643, 0.5500}}}},
      {"f",
       {{{5, 8}, {0.604, 0.3000}, {1.054, 0.5501}},
        {{0.04, 0.04}, {7.829e-12, 0.3000}, {200.3, 0.5500}}}},
  };
}

static Together truncated() {
  return {
      {"truncated_normal",
       {{{-1, 2, 0, 1}, {-0.2424, 0.3000}, {0.2764, 0.5500}},
        {{-0.1, 0, 40, 1}, {-0.02903, 0.3000}, {-0.01457, 0.5499}},
        {{0, 1e-6, -1e6, 1}, {2.103e-7, 0.3000}, {4.272e-7, 0.5500}}}},
  };
}

static Together counts() {
  return {
      {"geometric",
       {{{0.1}, {4, 0.3439}, {8, 0.5695}},
        {{1e-19}, {3.567e18, 0.3000}, {7.985e18, 0.5500}}}},
      {"logseries", {{{0.99}, {2, 0.3214}, {8, 0.5731}}}},
      {"negative_binomial",
       {{{5, 0.4}, {5, 0.3669}, {7, 0.5618}},
        {{0.5, 1e-6}, {74240, 0.3000}, {285300, 0.5500}}}},
      {"zipf",
       {{{1.3}, {3, 0.4186}, {32, 0.7017}},
        {{1.001}, {2.157e7, 0.4000}, {1.29e13, 0.7000}}}},
      {"hypergeometric",
       {{{60, 40, 90}, {53, 0.3742}, {54, 0.6386}},
        {{7000, 3000, 6000}, {4188, 0.3044}, {4203, 0.5622}}}},
  };
}

static DType parameterType(DType sample) {
  return isFloat(sample) ? sample : DType::F64;
}

static std::string sourceFor(const Together &together, DType dtype,
                             const std::string &name) {
  std::string body, values, types;
  size_t column = 0, draws = 0;
  for (const Sampled &sampled : together) {
    std::string operands, operandTypes;
    for (const DistributionParameter &parameter :
         getDistribution(sampled.distribution).parameters) {
      bool isCount = parameter.dtype == DType::I64;
      std::string load = "  %c# = arith.constant # : index\n"
                         "  %p# = memref.load %table[%row, %c#] : $table\n";
      if (isCount)
        load += "  %n# = arith.fptosi %p# : f64 to i64\n";
      body += replaceAll(load, "#", std::to_string(column));
      operands += (isCount ? ", %n" : ", %p") + std::to_string(column++);
      operandTypes += operandTypes.empty() ? "" : ", ";
      operandTypes += isCount ? "i64" : "$P";
    }
    std::string before = std::to_string(draws), after = std::to_string(++draws);
    body += "  %x" + after + ", %rng" + after + " = kybos.rng.draw \"" +
            sampled.distribution + "\" %rng" + before + operands + " : (" +
            operandTypes + ") -> $T\n";
    values += (draws > 1 ? ", %x" : "%x") + after;
    types += draws > 1 ? ", $T" : "$T";
  }
  std::string source =
      "kybos.kernel @" + name +
      "(%item: i64, %rng0: !kybos.rng, %table: $table) -> (" + types + ") {\n" +
      "  %rows = arith.constant " + std::to_string(rowCount) + " : i64\n" +
      "  %place = arith.remui %item, %rows : i64\n" +
      "  %row = arith.index_cast %place : i64 to index\n" + body +
      "  kybos.return " + values + " : " + types + "\n}\n";
  source = replaceAll(source, "$table", "memref<?x?x$P>");
  source = replaceAll(source, "$P", mlirType(parameterType(dtype)));
  return replaceAll(source, "$T", mlirType(dtype));
}

static Array parameterTable(const Together &together, DType dtype) {
  int64_t columns = 0;
  for (const Sampled &sampled : together)
    columns += std::ssize(sampled.cases.front().parameters);
  Array table = Array::zeros({rowCount, columns}, dtype);
  for (int64_t row = 0; row < rowCount; ++row) {
    int64_t column = 0;
    for (const auto &[_, cases] : together)
      for (double parameter : cases[row % cases.size()].parameters)
        table.set({row, column++}, Scalar(parameter).convertTo(dtype));
  }
  return table;
}

static void expectShares(const Sampled &sampled, const Array &drawn) {
  std::vector<Scalar> samples = elementsOf(drawn);
  size_t period = sampled.cases.size();
  auto total = static_cast<double>(samples.size()) / double(period);
  for (size_t first = 0; first < period; ++first)
    for (Share share :
         {sampled.cases[first].lower, sampled.cases[first].upper}) {
      double count = 0, mean = total * share.chance;
      for (size_t i = first; i < samples.size(); i += period)
        count += samples[i].as<double>() <= share.point;
      expect(std::abs(count - mean) <
                 4.5 * std::sqrt(mean * (1 - share.chance)),
             "about " + Scalar(share.chance).str() + " of " +
                 sampled.distribution + " is at most " +
                 Scalar(share.point).str());
    }
}

static void addCheck(Checks &checks, const std::string &subject,
                     const Together &together, DType dtype) {
  std::string name = subject + "." + std::string(toString(dtype));
  auto run = [=](Trial &trial) {
    Array table = parameterTable(together, parameterType(dtype));
    auto results = trial[name].map(itemCount, {table}, {state});
    Array all = Array::zeros({std::ssize(together), itemCount}, dtype);
    for (int64_t k = 0; k < std::ssize(together); ++k) {
      expectShares(together[k], results[k]);
      all.select(0, k).copyFrom(results[k]);
    }
    expectDigest(name, all);
  };
  checks.push_back({name, sourceFor(together, dtype, name), run});
}

void addDistributionChecks(Checks &checks) {
  for (DType dtype : {DType::F32, DType::F64}) {
    addCheck(checks, "quantiles", quantiles(), dtype);
    addCheck(checks, "angles", angles(), dtype);
    addCheck(checks, "chi_squares", chiSquares(), dtype);
    addCheck(checks, "truncated_normal", truncated(), dtype);
  }
  addCheck(checks, "counts", counts(), DType::I64);
}

} // namespace kybos::conformance
