#include "kybos/Jit/Matmul.h"

#include "Builtins.h"

namespace kybos {

static constexpr std::string_view exactText =
#include "ExactMatmul.mlir.inc"
    ;
static constexpr std::string_view fastText =
#include "FastMatmul.mlir.inc"
    ;

static Program compileMatmul(DType dtype, Precision precision) {
  return getBuiltin(matmulKernelName(dtype, precision),
                    precision == Precision::Fast ? fastText : exactText, dtype);
}

Array matmul(const Array &a, const Array &b, const MatmulOptions &options) {
  return matmul(compileMatmul, a, b, options);
}

} // namespace kybos
