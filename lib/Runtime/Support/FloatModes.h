// A caller's rounding mode, traps or flush-to-zero must change no result.

#ifndef KYBOS_LIB_RUNTIME_SUPPORT_FLOATMODES_H
#define KYBOS_LIB_RUNTIME_SUPPORT_FLOATMODES_H

#if defined(__x86_64__)
#include <xmmintrin.h>
#else
#include <cfenv>
#endif

namespace kybos::detail {

/// The compiler may move arithmetic past this, so keep what it protects behind
/// a call that is not inlined.
class DefaultFloatModes {
public:
  DefaultFloatModes(const DefaultFloatModes &) = delete;
  DefaultFloatModes &operator=(const DefaultFloatModes &) = delete;

#if defined(__x86_64__)
  // `fesetenv` also loads the x87 state, which is slow and unused.
  DefaultFloatModes() : saved(_mm_getcsr()) {
    if (differs())
      _mm_setcsr(_MM_MASK_MASK);
  }
  ~DefaultFloatModes() {
    if (differs())
      _mm_setcsr(saved);
  }

private:
  bool differs() const { return (saved & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK; }
  unsigned saved;
#else
  DefaultFloatModes() {
    std::fegetenv(&saved);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatModes() { std::fesetenv(&saved); }

private:
  std::fenv_t saved;
#endif
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_SUPPORT_FLOATMODES_H
