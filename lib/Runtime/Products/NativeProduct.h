// The CPU's own code for the kernels of matrix products.

#ifndef KYBOS_LIB_RUNTIME_PRODUCTS_NATIVEPRODUCT_H
#define KYBOS_LIB_RUNTIME_PRODUCTS_NATIVEPRODUCT_H

#include "kybos/Runtime/Offloader.h"

namespace kybos::detail {

/// Null unless the launch is one whole product, on a native device.
std::shared_ptr<Executable> findNativeProduct(const LaunchRequest &request);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_PRODUCTS_NATIVEPRODUCT_H
