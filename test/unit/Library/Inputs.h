// Operands for the math tests: edge cases, then a seeded random mixture.

#ifndef KYBOS_TEST_LIBRARY_INPUTS_H
#define KYBOS_TEST_LIBRARY_INPUTS_H

#include "Reference.h"

#include <cstdint>
#include <sstream>
#include <type_traits>
#include <vector>

namespace kybos::test {

/// The integer as wide as T.
template <typename T>
using Word = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

/// Two columns of one length. A function of one operand ignores `y`.
template <typename T>
struct Operands {
  std::vector<T> x, y;

  void add(T first, T second = 0) {
    x.push_back(first);
    y.push_back(second);
  }
  size_t size() const { return x.size(); }

  std::string describe(size_t index) const {
    std::ostringstream text;
    text << std::hexfloat << "x = " << x[index] << ", y = " << y[index];
    return text.str();
  }
};

/// `quick`, or `full` when KYBOS_FULL_TESTS=1.
size_t sampleCount(size_t quick, size_t full);

/// The function's edge cases and `count` random operands, the same every time.
template <typename T>
Operands<T> operandsFor(const Function &function, size_t count);

} // namespace kybos::test

#endif // KYBOS_TEST_LIBRARY_INPUTS_H
