#include "kybos/Jit/Matmul.h"

#include "Builtins.h"
#include "kybos/Runtime/Distribution.h"

namespace kybos {

static Program compileMatmul(DType dtype, Precision precision) {
  return getBuiltin(matmulKernelName(dtype, precision), [&] {
    return std::string("kybos.declare_matmul ") +
           (precision == Precision::Fast ? "fast : " : ": ") + mlirType(dtype);
  });
}

Array matmul(const Array &a, const Array &b, const MatmulOptions &options) {
  return matmul(compileMatmul, a, b, options);
}

} // namespace kybos
