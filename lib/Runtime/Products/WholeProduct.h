// Which launches may take the tiles of a product.

#ifndef KYBOS_LIB_RUNTIME_PRODUCTS_WHOLEPRODUCT_H
#define KYBOS_LIB_RUNTIME_PRODUCTS_WHOLEPRODUCT_H

#include "kybos/Runtime/MatmulKernels.h"
#include "kybos/Runtime/Offloader.h"

#include <algorithm>

namespace kybos::detail {

/// Anyone can launch the kernel. Its compiled code checks each index, and is
/// left to run whatever `matmul` would not have asked for.
inline bool isWholeProduct(const LaunchRequest &request) {
  const std::vector<Parameter> &parameters =
      request.kernel.signature().parameters;
  auto isStack = [&](const Parameter &parameter) {
    return parameter.shape.size() == 3 && isFloat(parameter.dtype) &&
           parameter.dtype == parameters.front().dtype;
  };
  if (!request.kernel.name().starts_with(matmulPrefix) ||
      parameters.size() != 4 || parameters.back().isArray ||
      !std::ranges::all_of(std::span(parameters).first(3), isStack))
    return false;
  const Shape &a = std::get<Array>(request.arguments[0]).shape();
  const Shape &b = std::get<Array>(request.arguments[1]).shape();
  const Array &out = std::get<Array>(request.arguments[2]);
  return a[0] == b[0] && a[2] == b[1] &&
         out.shape() == Shape{a[0], a[1], b[2]} && request.items.first == 0 &&
         request.items.count == out.size();
}

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_PRODUCTS_WHOLEPRODUCT_H
