// Every math function, against the host's long double and its own digest.

#include "Check.h"

namespace kybos::conformance {

namespace {

using Real = long double;

struct Function {
  std::string_view group;
  std::string_view op;
  double ulps;
  Real (*unary)(Real);
  Real (*binary)(Real, Real) = nullptr;
};

/// IEEE's minimum, in which -0 is below +0.
Real minimum(Real x, Real y) {
  if (std::isunordered(x, y))
    return x + y;
  return x < y || (x == y && std::signbit(x)) ? x : y;
}
Real maximum(Real x, Real y) { return -minimum(-x, -y); }

/// One kernel for each group keeps both the count and the size of kernels low.
constexpr Function functions[] = {
    {"exp", "math.exp", 2, expl},
    {"exp", "math.exp2", 2, exp2l},
    {"exp", "math.expm1", 2, expm1l},
    {"hyperbolic", "math.sinh", 2, sinhl},
    {"hyperbolic", "math.cosh", 2, coshl},
    {"hyperbolic", "math.tanh", 2, tanhl},
    {"log", "math.log", 2, logl},
    {"log", "math.log2", 2, log2l},
    {"log", "math.log10", 2, log10l},
    {"log", "math.log1p", 2, log1pl},
    {"pow", "math.powf", 4, nullptr, powl},
    {"pow", "math.cbrt", 2, cbrtl},
    {"trigonometry", "math.sin", 2, sinl},
    {"trigonometry", "math.cos", 2, cosl},
    {"trigonometry", "math.tan", 4, tanl},
    {"inverses", "math.asin", 2, asinl},
    {"inverses", "math.acos", 2, acosl},
    {"inverses", "math.atan", 2, atanl},
    {"inverses", "math.atan2", 2, nullptr, atan2l},
    {"inverse_hyperbolic", "math.asinh", 2, asinhl},
    {"inverse_hyperbolic", "math.acosh", 3, acoshl},
    {"inverse_hyperbolic", "math.atanh", 2, atanhl},
    {"hypot", "kybos.hypot", 2, nullptr, hypotl},
    {"erf", "math.erf", 2, erfl},
    {"erf", "math.erfc", 4, erfcl},
    {"exact", "math.floor", 0, floorl},
    {"exact", "math.ceil", 0, ceill},
    {"exact", "math.trunc", 0, truncl},
    {"exact", "math.round", 0, roundl},
    {"exact", "math.roundeven", 0, nearbyintl},
    {"exact", "math.absf", 0, fabsl},
    {"exact", "arith.minimumf", 0, nullptr, minimum},
    {"exact", "arith.maximumf", 0, nullptr, maximum},
    {"exact", "arith.remf", 0, nullptr, fmodl},
};

} // namespace

template <typename T>
static Check mathCheck(std::string_view group) {
  std::string name = "math." + std::string(group) + "." + typeName<T>();
  std::vector<Function> members;
  std::vector<Output> outputs;
  for (const Function &function : functions)
    if (function.group == group) {
      std::string op(function.op);
      members.push_back(function);
      outputs.push_back({op.substr(op.find('.') + 1),
                         op + (function.unary ? " %x : $T" : " %x, %y : $T"),
                         "$T"});
    }
  auto run = [=](Trial &trial) {
    constexpr int64_t count = 2048;
    std::vector<T> xs = awkwardFloats<T>(count, 5);
    std::vector<T> ys = awkwardFloats<T>(count, 6);
    auto results = trial[name].map(count, {Array::from(xs), Array::from(ys)});
    for (size_t k = 0; k < members.size(); ++k) {
      const Function &function = members[k];
      std::vector<Scalar> actual = elementsOf(results[k]);
      for (int64_t i = 0; i < count; ++i)
        expectNear(actual[i],
                   function.unary ? function.unary(xs[i])
                                  : function.binary(xs[i], ys[i]),
                   function.ulps,
                   outputs[k].name + "(" + Scalar(xs[i]).str() +
                       (function.unary ? "" : ", " + Scalar(ys[i]).str()) +
                       ")");
      expectDigest(outputs[k].name + "." + typeName<T>(), results[k]);
    }
  };
  return {name, elementwiseKernel(name, typeName<T>(), outputs), run};
}

void addMathChecks(Checks &checks) {
  std::string_view group;
  for (const Function &function : functions)
    if (function.group != group) {
      group = function.group;
      checks.insert(checks.end(),
                    {mathCheck<float>(group), mathCheck<double>(group)});
    }
}

} // namespace kybos::conformance
