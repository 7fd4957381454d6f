#include "Products/TiledProduct.h"

#include "Arrays/ArrayMemory.h"
#include "kybos/System/Linux.h"

namespace kybos::detail {

template <typename T>
int64_t TiledMultiplier<T>::bestColumns(const Tiles<T> &tiles) {
  // Half of the cache.
  static const int64_t blockBytes =
      std::clamp<int64_t>(levelTwoCacheBytes() / 2, 128 << 10, 512 << 10);
  int64_t columns = blockBytes / (tileDepth * sizeof(T));
  return columns - columns % tiles.widest();
}

template <typename T>
TiledMultiplier<T>::TiledMultiplier(const Tiles<T> &tiles, int64_t depth,
                                    int64_t columns)
    : tiles(tiles) {
  int64_t fixed = tileRows * (tileDepth + tiles.widest());
  int64_t block = std::min<int64_t>(depth, tileDepth) * widthFor(columns);
  scratch = ProcessMemory::allocate((fixed + block) * sizeof(T), false);
  packedRows = reinterpret_cast<T *>(scratch->hostData());
  edgeTile = packedRows + tileRows * tileDepth;
  packedBlock = packedRows + fixed;
  // Stray subnormals would be slow.
  std::fill(packedRows, packedBlock, T{0});
}

template <typename T>
int64_t TiledMultiplier<T>::widthFor(int64_t columns) const {
  return (columns + tiles.lanes - 1) & -tiles.lanes;
}

template <typename T>
void TiledMultiplier<T>::pack(const Matrix<T> &b) {
  for (int64_t column = 0; column < b.columns; column += tiles.widest()) {
    Matrix<T> part = b.block(0, column, b.rows, tiles.widest());
    int64_t width = widthFor(part.columns);
    Matrix<T> panel{packedBlock + column * b.rows, b.rows, width, width};
    if (width != part.columns)
      std::fill_n(panel.first, b.rows * width, T{0});
    panel.copyFrom(part);
  }
}

template <typename T>
void TiledMultiplier<T>::multiplyTile(int64_t depth, const T *panel,
                                      const Matrix<T> &out, bool accumulate) {
  int64_t width = widthFor(out.columns);
  auto tile = tiles.byWidth[width / tiles.lanes - 1];
  if (out.rows == tileRows && out.columns == width && out.columnStride == 1)
    return tile(depth, packedRows, panel, out.first, out.rowStride, accumulate);
  Matrix<T> edge{edgeTile, out.rows, out.columns, width};
  if (accumulate)
    edge.copyFrom(out);
  tile(depth, packedRows, panel, edgeTile, width, accumulate);
  out.copyFrom(edge);
}

template <typename T>
void TiledMultiplier<T>::multiply(const Product<T> &product,
                                  const LaunchControl &control) {
  const auto &[a, b, out, accumulate] = product;
  // Each block of terms carries on from the sums that the last one stored. With
  // no terms at all, one round stores the zeros.
  for (int64_t k = 0; k == 0 || k < b.rows; k += tileDepth) {
    Matrix<T> block = b.block(k, 0, tileDepth, b.columns);
    pack(block);
    for (int64_t row = 0; row < out.rows; row += tileRows) {
      if (control.stopAt == 0)
        return;
      Matrix<T>{packedRows, tileRows, tileDepth, tileDepth}.copyFrom(
          a.block(row, k, tileRows, tileDepth));
      for (int64_t column = 0; column < out.columns; column += tiles.widest())
        multiplyTile(block.rows, packedBlock + column * block.rows,
                     out.block(row, column, tileRows, tiles.widest()),
                     accumulate || k > 0);
    }
  }
}

template class TiledMultiplier<float>;
template class TiledMultiplier<double>;

} // namespace kybos::detail
