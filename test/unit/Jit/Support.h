#ifndef KYBOS_TEST_UNIT_JIT_SUPPORT_H
#define KYBOS_TEST_UNIT_JIT_SUPPORT_H

#include "Runtime/FreshCache.h"
#include "kybos/Jit/Jit.h"

namespace kybos::test {

/// A kernel `scaled` that multiplies its item by the factor.
inline std::string scaledSource(int factor) {
  return "kybos.kernel @scaled(%item: i64) -> i64 {\n"
         "  %factor = arith.constant " +
         std::to_string(factor) +
         " : i64\n"
         "  %product = arith.muli %item, %factor : i64\n"
         "  kybos.return %product : i64\n}\n";
}

} // namespace kybos::test

#endif // KYBOS_TEST_UNIT_JIT_SUPPORT_H
