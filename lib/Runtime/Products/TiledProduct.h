// One thread's products, blocked for its caches.

#ifndef KYBOS_LIB_RUNTIME_PRODUCTS_TILEDPRODUCT_H
#define KYBOS_LIB_RUNTIME_PRODUCTS_TILEDPRODUCT_H

#include "Products/Product.h"
#include "Products/Tiles.h"
#include "kybos/Runtime/Offloader.h"

namespace kybos::detail {

/// A block of `b` is packed into the second-level cache. Each few rows of `a`
/// are then copied into the first, and meet all of that block, tile by tile.
template <typename T>
class TiledMultiplier {
public:
  /// The most columns whose block fits the cache: a whole number of tiles.
  static int64_t bestColumns(const Tiles<T> &tiles);

  /// For products of up to this depth and this many columns.
  TiledMultiplier(const Tiles<T> &tiles, int64_t depth, int64_t columns);

  /// Returns early if the launch is cancelled.
  void multiply(const Product<T> &product, const LaunchControl &control);

private:
  /// A tile's width for these columns, in whole vectors.
  int64_t widthFor(int64_t columns) const;
  void pack(const Matrix<T> &b);
  void multiplyTile(int64_t depth, const T *panel, const Matrix<T> &out,
                    bool accumulate);

  Tiles<T> tiles;
  std::unique_ptr<Memory> scratch;
  /// Parts of `scratch`. What lies past the edge of a matrix is computed and
  /// dropped.
  T *packedRows;
  T *edgeTile;
  T *packedBlock;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_PRODUCTS_TILEDPRODUCT_H
