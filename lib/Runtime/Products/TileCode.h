// Defines `selectTiles`. A lane is one element of the result, so the width of a
// vector cannot change the order of any element's terms.

#ifndef KYBOS_LIB_RUNTIME_PRODUCTS_TILECODE_H
#define KYBOS_LIB_RUNTIME_PRODUCTS_TILECODE_H

#include "Products/Tiles.h"

#include <utility>

namespace kybos::detail {

/// `Mode` keeps the linker from merging code that fuses with code that may not.
template <typename T, Precision Mode, int Bytes, int Vectors>
[[gnu::always_inline]] inline void
multiplyTile(int64_t depth, const T *a, const T *b, T *out, int64_t outStride,
             bool accumulate) {
  using Vector [[gnu::vector_size(Bytes)]] = T;
  constexpr int lanes = Bytes / sizeof(T);
  Vector sums[tileRows][Vectors];
#pragma GCC unroll 8
  for (int row = 0; row < tileRows; ++row)
#pragma GCC unroll 4
    for (int i = 0; i < Vectors; ++i) {
      Vector start{};
      if (accumulate)
        __builtin_memcpy(&start, out + row * outStride + i * lanes, Bytes);
      sums[row][i] = start;
      // The next tile.
      __builtin_prefetch(out + row * outStride + (Vectors + i) * lanes, 1, 2);
    }

#pragma GCC unroll 2
  for (int64_t k = 0; k < depth; ++k) {
    Vector factors[Vectors];
#pragma GCC unroll 4
    for (int i = 0; i < Vectors; ++i)
      __builtin_memcpy(&factors[i], b + (k * Vectors + i) * lanes, Bytes);
#pragma GCC unroll 8
    for (int row = 0; row < tileRows; ++row)
#pragma GCC unroll 4
      for (int i = 0; i < Vectors; ++i)
        sums[row][i] += a[row * tileDepth + k] * factors[i];
  }

#pragma GCC unroll 8
  for (int row = 0; row < tileRows; ++row)
#pragma GCC unroll 4
    for (int i = 0; i < Vectors; ++i) {
      Vector sum = sums[row][i];
      __builtin_memcpy(out + row * outStride + i * lanes, &sum, Bytes);
    }
}

/// A tile fills three quarters of an instruction set's vector registers.
struct Baseline {
  static constexpr int bytes = 16;
#if defined(__aarch64__)
  static constexpr int vectors = 4;
#else
  static constexpr int vectors = 2;
#endif
  template <typename T, Precision Mode, int Vectors, typename... Operands>
  static void tile(Operands... operands) {
    multiplyTile<T, Mode, bytes, Vectors>(operands...);
  }
};

#if defined(__x86_64__)
struct Avx2 {
  static constexpr int bytes = 32, vectors = 2;
  template <typename T, Precision Mode, int Vectors, typename... Operands>
  [[gnu::target("avx2,fma")]] static void tile(Operands... operands) {
    multiplyTile<T, Mode, bytes, Vectors>(operands...);
  }
};

struct Avx512 {
  static constexpr int bytes = 64, vectors = 4;
  template <typename T, Precision Mode, int Vectors, typename... Operands>
  [[gnu::target("avx512f,fma")]] static void tile(Operands... operands) {
    multiplyTile<T, Mode, bytes, Vectors>(operands...);
  }
};
#endif

template <typename T, Precision Mode, typename Set>
Tiles<T> listTiles() {
  return []<int... Less>(std::integer_sequence<int, Less...>) {
    return Tiles<T>{Set::bytes / sizeof(T),
                    Set::vectors,
                    {&Set::template tile<T, Mode, Less + 1, int64_t, const T *,
                                         const T *, T *, int64_t, bool>...}};
  }(std::make_integer_sequence<int, Set::vectors>());
}

template <typename T, Precision Mode>
Tiles<T> selectTiles([[maybe_unused]] std::string_view target) {
#if defined(__x86_64__)
  if (target.ends_with("avx512"))
    return listTiles<T, Mode, Avx512>();
  if (target.ends_with("avx2"))
    return listTiles<T, Mode, Avx2>();
#endif
  return listTiles<T, Mode, Baseline>();
}

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_PRODUCTS_TILECODE_H
