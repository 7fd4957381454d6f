// Runs a loop with the widest vectors that this processor has.

#ifndef KYBOS_LIB_RUNTIME_REDUCTIONS_VECTORS_H
#define KYBOS_LIB_RUNTIME_REDUCTIONS_VECTORS_H

#include <cstdint>
#include <type_traits>

// All loops must end up inside one function for each instruction set.
#define KYBOS_INLINE [[gnu::always_inline]] inline
#define KYBOS_INLINE_LAMBDA __attribute__((always_inline))

namespace kybos::detail {

enum class Vectors : uint8_t { Unknown, Portable, Avx2, Avx512 };

/// It follows KYBOS_SIMD.
Vectors bestVectors();

template <typename Body>
[[gnu::noinline]] auto runPortably(const Body &body) {
  return body(std::false_type{});
}

#if defined(__x86_64__)
template <typename Body>
[[gnu::target("avx2,fma")]] auto runWithAvx2(const Body &body) {
  return body(std::true_type{});
}

template <typename Body>
[[gnu::target("avx512f,avx512bw,avx512dq,avx512vl,fma")]] auto
runWithAvx512(const Body &body) {
  return body(std::true_type{});
}
#endif

/// `body` is a KYBOS_INLINE_LAMBDA. It is told, as a `bool_constant`, whether
/// `std::fma` is one instruction.
template <typename Body>
auto withBestVectors(const Body &body) {
#if defined(__x86_64__)
  Vectors best = bestVectors();
  if (best == Vectors::Avx512)
    return runWithAvx512(body);
  if (best == Vectors::Avx2)
    return runWithAvx2(body);
#endif
  return runPortably(body);
}

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_REDUCTIONS_VECTORS_H
