#include "kybos/Runtime/MatmulKernels.h"

#include "Support/Text.h"

std::string kybos::matmulKernelName(DType dtype, Precision precision) {
  return detail::concat(matmulPrefix, toString(dtype),
                        precision == Precision::Fast ? ".fast" : "");
}
