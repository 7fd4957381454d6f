// Compiled, as the rest of the runtime is, without fused multiply-add.

#include "Products/TileCode.h"

namespace kybos::detail {
template Tiles<float> selectTiles<float, Precision::Exact>(std::string_view);
template Tiles<double> selectTiles<double, Precision::Exact>(std::string_view);
} // namespace kybos::detail
