// Every special function, against an identity in the host's long double and its
// own digest. The Python tests hold them to their bounds in ULP.

#include "Check.h"

#include <numbers>

namespace kybos::conformance {

namespace {

using Real = long double;

struct Function {
  std::string_view group, name, operands;
  /// At an x in (0, 1), and a y that is 1, 2 or 3.
  Real (*exact)(Real x, Real y);
};

Real ndtr(Real x) { return erfcl(-x / std::numbers::sqrt2_v<Real>) / 2; }

/// Where a rising function reaches `value`, by bisection.
Real solve(Real (*rising)(Real), Real value) {
  Real low = -8, high = 8;
  for (int step = 0; step < 70; ++step) {
    Real middle = (low + high) / 2;
    (rising(middle) < value ? low : high) = middle;
  }
  return low;
}

Real sumOf(int count, const std::function<Real(Real)> &term) {
  Real sum = 0;
  for (int k = 0; k < count; ++k)
    sum += term(k);
  return sum;
}

Real bessel(int order, Real x) {
  return sumOf(12, [=](Real k) {
    return powl(x / 2, 2 * k + order) / tgammal(k + 1) / tgammal(k + order + 1);
  });
}

Real digamma(Real x) {
  Real far = x + 2000;
  return logl(far) - 1 / (2 * far) - 1 / (12 * far * far) -
         sumOf(2000, [=](Real k) { return 1 / (x + k); });
}

/// The chance that a Poisson count of mean `x` is below `count`.
Real poissonBelow(Real x, Real count) {
  return sumOf(static_cast<int>(count),
               [=](Real k) { return expl(-x) * powl(x, k) / tgammal(k + 1); });
}

/// betainc(x, y, x), which is a finite sum since y is whole.
Real betaincOfWhole(Real x, Real y) {
  return powl(x, x) * sumOf(static_cast<int>(y), [=](Real k) {
           return tgammal(x + k) / tgammal(x) / tgammal(k + 1) * powl(1 - x, k);
         });
}

/// One kernel for each group keeps both the count and the size of kernels low.
constexpr Function functions[] = {
    {"normal", "ndtr", "%x", [](Real x, Real) { return ndtr(x); }},
    {"normal", "log_ndtr", "%x", [](Real x, Real) { return logl(ndtr(x)); }},
    {"normal", "erfcx", "%x",
     [](Real x, Real) { return expl(x * x) * erfcl(x); }},
    {"normal", "ndtri", "%x", [](Real x, Real) { return solve(ndtr, x); }},
    {"normal", "erfinv", "%x", [](Real x, Real) { return solve(erfl, x); }},
    {"normal", "erfcinv", "%x",
     [](Real x, Real) { return solve(erfl, 1 - x); }},
    {"gamma", "gamma", "%x", [](Real x, Real) { return tgammal(x); }},
    {"gamma", "gammaln", "%x", [](Real x, Real) { return logl(tgammal(x)); }},
    {"gamma", "digamma", "%x", [](Real x, Real) { return digamma(x); }},
    {"betaln", "betaln", "%x, %y",
     [](Real x, Real y) {
       return logl(tgammal(x) * tgammal(y) / tgammal(x + y));
     }},
    {"gammainc", "gammainc", "%y, %x",
     [](Real x, Real y) { return 1 - poissonBelow(x, y); }},
    {"gammainc", "gammaincc", "%y, %x", poissonBelow},
    {"betainc", "betainc", "%x, %y, %x", betaincOfWhole},
    {"short", "expit", "%x", [](Real x, Real) { return 1 / (1 + expl(-x)); }},
    {"short", "logit", "%x", [](Real x, Real) { return logl(x / (1 - x)); }},
    {"short", "xlogy", "%x, %y", [](Real x, Real y) { return x * logl(y); }},
    {"short", "logaddexp", "%x, %y",
     [](Real x, Real y) { return logl(expl(x) + expl(y)); }},
    {"short", "i0", "%x", [](Real x, Real) { return bessel(0, x); }},
    {"short", "i1", "%x", [](Real x, Real) { return bessel(1, x); }},
    {"short", "i0e", "%x",
     [](Real x, Real) { return expl(-x) * bessel(0, x); }},
    {"short", "i1e", "%x",
     [](Real x, Real) { return expl(-x) * bessel(1, x); }},
};

} // namespace

/// The first `known` pairs suit `Function::exact`. The next have a large shape
/// and an argument beside it, which awkward ones seldom do.
template <typename T>
static std::array<std::vector<T>, 2> operands(int count, int known) {
  std::vector<T> xs = awkwardFloats<T>(count, 7);
  std::vector<T> ys = awkwardFloats<T>(count, 8);
  for (int i = 0; i < known; ++i) {
    xs[i] = (T(i) + T(0.5)) / T(known);
    ys[i] = T(1 + i % 3);
    ys[known + i] = T(10 * i + 1);
    xs[known + i] = ys[known + i] + T(i % 7 - 3) * T(i) / 2;
  }
  return {xs, ys};
}

template <typename T>
static Check specialCheck(std::string_view group) {
  std::string name = "special." + std::string(group) + "." + typeName<T>();
  std::vector<Function> members;
  std::vector<Output> outputs;
  for (const Function &function : functions)
    if (function.group == group) {
      std::string own(function.name);
      members.push_back(function);
      outputs.push_back({own,
                         "kybos.special." + own + " " +
                             std::string(function.operands) + " : $T",
                         "$T"});
    }
  auto run = [=](Trial &trial) {
    constexpr int count = 2048, known = 64;
    auto [xs, ys] = operands<T>(count, known);
    auto results = trial[name].map(count, {Array::from(xs), Array::from(ys)});
    std::vector<T> all;
    for (size_t k = 0; k < members.size(); ++k) {
      std::vector<T> actual = results[k].template toVector<T>();
      for (int i = 0; i < known; ++i) {
        // An identity can cancel, so the error counts against 1 as well.
        Real exact = members[k].exact(xs[i], ys[i]);
        expect(std::abs(actual[i] - exact) <=
                   8 * (1 + std::abs(exact)) *
                       std::numeric_limits<T>::epsilon(),
               outputs[k].name + " at " + Scalar(xs[i]).str() + " is near " +
                   Scalar(static_cast<double>(exact)).str());
      }
      all.insert(all.end(), actual.begin(), actual.end());
    }
    expectDigest(name, Array::from(all));
  };
  return {name, elementwiseKernel(name, typeName<T>(), outputs), run};
}

void addSpecialChecks(Checks &checks) {
  std::string_view group;
  for (const Function &function : functions)
    if (function.group != group) {
      group = function.group;
      checks.insert(checks.end(),
                    {specialCheck<float>(group), specialCheck<double>(group)});
    }
}

} // namespace kybos::conformance
