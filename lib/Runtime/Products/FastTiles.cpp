// The only file in which the compiler may fuse a multiplication and an
// addition.

#include "Products/TileCode.h"

namespace kybos::detail {
template Tiles<float> selectTiles<float, Precision::Fast>(std::string_view);
template Tiles<double> selectTiles<double, Precision::Fast>(std::string_view);
} // namespace kybos::detail
