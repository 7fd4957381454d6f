#ifndef KYBOS_TEST_UNIT_RUNTIME_FLUSHINGSCOPE_H
#define KYBOS_TEST_UNIT_RUNTIME_FLUSHINGSCOPE_H

#include <gtest/gtest.h>

#include <cfenv>

namespace kybos::test {

/// Makes this thread treat subnormal operands and results as zero.
class FlushingScope {
public:
  FlushingScope() {
    std::fegetenv(&saved);
    std::fenv_t flushing = saved;
#ifdef __x86_64__
    flushing.__mxcsr |= 0x8040; // FTZ and DAZ
#else
    flushing.__fpcr |= 1 << 24; // FZ
#endif
    std::fesetenv(&flushing);
    volatile float subnormal = 0x1p-140f;
    EXPECT_EQ(subnormal * 0x1p100f, 0);
  }
  ~FlushingScope() { std::fesetenv(&saved); }

private:
  std::fenv_t saved;
};

} // namespace kybos::test

#endif // KYBOS_TEST_UNIT_RUNTIME_FLUSHINGSCOPE_H
