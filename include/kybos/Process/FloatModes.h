// A caller's rounding mode, traps or flush-to-zero must change no result.

#ifndef KYBOS_PROCESS_FLOATMODES_H
#define KYBOS_PROCESS_FLOATMODES_H

#include <cfenv>

#if defined(__x86_64__)
#include <fpu_control.h>
#include <xmmintrin.h>
#endif

namespace kybos::detail {

/// The compiler may move arithmetic past this, so keep what it protects behind
/// a call that is not inlined. A thread inherits the modes of its creator.
class DefaultFloatModes {
public:
  DefaultFloatModes() : mustRestore(mayDiffer()) {
    if (mustRestore) {
      std::fegetenv(&saved);
      std::fesetenv(FE_DFL_ENV);
    }
  }
  DefaultFloatModes(const DefaultFloatModes &) = delete;
  DefaultFloatModes &operator=(const DefaultFloatModes &) = delete;
  ~DefaultFloatModes() {
    if (mustRestore)
      std::fesetenv(&saved);
  }

private:
  static bool mayDiffer() {
#if defined(__x86_64__)
    // Saving and loading the x87 state is slow.
    fpu_control_t x87 = 0;
    _FPU_GETCW(x87);
    return x87 != _FPU_DEFAULT ||
           (_mm_getcsr() & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK;
#else
    return true;
#endif
  }

  bool mustRestore;
  std::fenv_t saved;
};

} // namespace kybos::detail

#endif // KYBOS_PROCESS_FLOATMODES_H
