// A kernel that maps two columns of floats to a third, and checks on its bits.

#ifndef KYBOS_TEST_LIBRARY_ELEMENTWISE_H
#define KYBOS_TEST_LIBRARY_ELEMENTWISE_H

#include "Inputs.h"

#include "kybos/Runtime/Kernel.h"

namespace kybos::test {

template <typename T>
inline const std::string typeName = sizeof(T) == 4 ? "f32" : "f64";

/// The line of MLIR that defines `name` as exactly `value`.
template <typename T>
std::string constant(const std::string &name, T value);

/// Fails the test at the first difference. All NaNs count as one.
template <typename T>
void expectSameBits(const std::vector<T> &actual,
                    const std::vector<T> &expected,
                    const Operands<T> &operands);

template <typename T>
class Elementwise {
public:
  /// `body` defines %result from %item, %x and %y, and may call `helpers`.
  explicit Elementwise(const std::string &body,
                       const std::string &helpers = "");

  /// Launches it through the JIT, as a user would.
  std::vector<T> operator()(const Operands<T> &operands) const;

  /// Compares that with the code for each target that this CPU can run, width 1
  /// included, both keeping subnormals and flushing them.
  void expectSameBitsOnEachTarget(const Operands<T> &operands) const;

private:
  Program program;
};

} // namespace kybos::test

#endif // KYBOS_TEST_LIBRARY_ELEMENTWISE_H
