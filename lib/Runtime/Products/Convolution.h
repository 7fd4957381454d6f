// The pieces that a convolution on the CPU is cut into.

#ifndef KYBOS_LIB_RUNTIME_PRODUCTS_CONVOLUTION_H
#define KYBOS_LIB_RUNTIME_PRODUCTS_CONVOLUTION_H

#include <array>
#include <cstdint>

namespace kybos::detail {

/// A view whose axes are the image or filter, the row, the column and the
/// channel. Its strides count elements.
struct Images {
  int64_t size() const {
    return extents[0] * extents[1] * extents[2] * extents[3];
  }

  float *first;
  std::array<int64_t, 4> extents;
  std::array<int64_t, 4> strides;
};

/// It adds to `out`, whose windows cover `image` exactly. No array is empty.
struct Convolution {
  Images image;
  Images filter;
  Images out;
  /// Of rows, and then of columns.
  std::array<int64_t, 2> strides;
  std::array<int64_t, 2> dilations;
};

/// Whether Arm Compute Library takes the convolution. It never does in a build
/// without it.
bool canConvolveWithComputeLibrary(const Convolution &convolution);
/// Runs one that it takes, on this thread.
void convolveWithComputeLibrary(const Convolution &convolution);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_PRODUCTS_CONVOLUTION_H
