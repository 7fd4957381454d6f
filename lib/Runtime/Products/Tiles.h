// The innermost loop of a product, for each instruction set.

#ifndef KYBOS_LIB_RUNTIME_PRODUCTS_TILES_H
#define KYBOS_LIB_RUNTIME_PRODUCTS_TILES_H

#include "kybos/Runtime/Signature.h"

#include <array>

namespace kybos::detail {

inline constexpr int tileRows = 6;
inline constexpr int maxTileVectors = 4;
/// The most terms that a tile adds, and the stride of its rows of `a`.
inline constexpr int tileDepth = 256;

template <typename T>
struct Tiles {
  /// The rows of `b` are as wide as the tile, and have no gaps between them.
  using Function = void (*)(int64_t depth, const T *a, const T *b, T *out,
                            int64_t outStride, bool accumulate);

  int64_t widest() const { return lanes * vectors; }

  int64_t lanes;
  int64_t vectors;
  /// For tiles of 1 to `vectors` vectors a row.
  std::array<Function, maxTileVectors> byWidth;
};

/// Each precision is instantiated in a file with compiler flags of its own.
template <typename T, Precision Mode>
Tiles<T> selectTiles(std::string_view target);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_PRODUCTS_TILES_H
