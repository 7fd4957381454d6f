// What the suite's checks are written with.

#ifndef KYBOS_LIB_CONFORMANCE_CHECK_H
#define KYBOS_LIB_CONFORMANCE_CHECK_H

#include "kybos/Runtime/Error.h"
#include "kybos/Runtime/Kernel.h"

#include <cmath>
#include <limits>

namespace kybos::conformance {

/// A check that runs in a scope on the queue under test.
struct Trial {
  Program program;
  Queue queue;
  /// Shown in the table in place of "ok".
  std::string remark;

  Kernel operator[](std::string_view name) const {
    return program.kernel(name);
  }
};

struct Check {
  std::string name;
  /// Its kernels, whose names are unique in the suite.
  std::string source;
  /// It fails by throwing.
  std::function<void(Trial &)> run;
};
using Checks = std::vector<Check>;

void addQueueChecks(Checks &checks);
void addArithmeticChecks(Checks &checks);
void addSpecialChecks(Checks &checks);
void addSobolChecks(Checks &checks);
void addControlFlowChecks(Checks &checks);
void addArrayChecks(Checks &checks);
void addFailureChecks(Checks &checks);
void addSumChecks(Checks &checks);
void addSampleChecks(Checks &checks);
void addGradientChecks(Checks &checks);
void addHalfChecks(Checks &checks);
void addMathChecks(Checks &checks);
void addDrawChecks(Checks &checks);
void addFillChecks(Checks &checks);
void addDistributionChecks(Checks &checks);
void addEngineChecks(Checks &checks);
void addProductChecks(Checks &checks);
void addCollectorChecks(Checks &checks);

std::string replaceAll(std::string text, std::string_view from,
                       std::string_view to);

template <Element T>
std::string typeName() {
  return std::string(toString(dtypeOf<T>));
}

/// The text with T in place of each `$T`.
template <Element T>
std::string forType(const std::string &text) {
  return replaceAll(text, "$T", typeName<T>());
}

/// One line of a generated kernel: its result's name, and how to compute it.
struct Output {
  std::string name;
  std::string op;
  std::string type;
};

/// A kernel of arrays `a` and `b`, whose outputs read the item's %x and %y.
std::string elementwiseKernel(const std::string &name, const std::string &type,
                              const std::vector<Output> &outputs);

void expect(bool holds, const std::string &claim);

/// Bits must be equal, except that one NaN is as good as another.
void expectSame(Scalar actual, Scalar expected, const std::string &what);

/// The elements in row-major order.
std::vector<Scalar> elementsOf(const Array &array);

void expectEach(const Array &actual, int64_t count, const std::string &what,
                const std::function<Scalar(int64_t)> &expected);

/// Within `ulps` of the exact value, in the type of `actual`.
void expectNear(Scalar actual, long double exact, double ulps,
                const std::string &what);

/// Compares with the digest that Digests.cpp records under this name.
void expectDigest(const std::string &name, const Array &actual);

/// The LaunchError that `work` must throw.
LaunchError expectFailure(const std::function<void()> &work);

/// The same bits on every host: special values, then numbers near 1 and numbers
/// of any size in turn.
template <std::floating_point T>
std::vector<T> awkwardFloats(size_t count, uint64_t seed);

} // namespace kybos::conformance

#endif // KYBOS_LIB_CONFORMANCE_CHECK_H
