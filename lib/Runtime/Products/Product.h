// The pieces that a product on the CPU is cut into.

#ifndef KYBOS_LIB_RUNTIME_PRODUCTS_PRODUCT_H
#define KYBOS_LIB_RUNTIME_PRODUCTS_PRODUCT_H

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace kybos::detail {

/// A view, whose strides count elements.
template <typename T>
struct Matrix {
  T &at(int64_t row, int64_t column) const {
    return first[row * rowStride + column * columnStride];
  }

  /// At most `height` by `width` elements, from that row and column.
  Matrix block(int64_t row, int64_t column, int64_t height,
               int64_t width) const {
    return {&at(row, column), std::min(height, rows - row),
            std::min(width, columns - column), rowStride, columnStride};
  }

  /// Fills the top left corner, which is as large as `source`.
  void copyFrom(const Matrix &source) const {
    bool isDense = columnStride == 1 && source.columnStride == 1;
    for (int64_t row = 0; row < source.rows; ++row)
      if (isDense)
        std::memcpy(&at(row, 0), &source.at(row, 0),
                    source.columns * sizeof(T));
      else
        for (int64_t column = 0; column < source.columns; ++column)
          at(row, column) = source.at(row, column);
  }

  T *first;
  int64_t rows;
  int64_t columns;
  int64_t rowStride;
  int64_t columnStride = 1;
};

/// `out` is not empty, and overlaps neither factor.
template <typename T>
struct Product {
  Matrix<T> a;
  Matrix<T> b;
  Matrix<T> out;
  bool accumulate;
};

/// Says whether Arm Compute Library took the product, on this thread. It never
/// does in a build without it.
bool multiplyWithComputeLibrary(const Product<float> &product);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_PRODUCTS_PRODUCT_H
