// What `kybos.matmul` and `multivariate_normal` call.

#include "kybos/Jit/Matmul.h"

#include "Conversions.h"
#include "Exchange.h"
#include "Interpreter.h"
#include "kybos/Runtime/Cholesky.h"

namespace kybos::python {

static Array multiply(const Array &a, const Array &b, bool fast, const Any &out,
                      bool accumulate, const Where &device) {
  MatmulOptions options{.precision = fast ? Precision::Fast : Precision::Exact,
                        .out = toOutput(out),
                        .accumulate = accumulate,
                        .on = toPlacement(device)};
  if (!options.out && !out.is_none())
    refuseType("`out`", "an array", out);
  return callRuntime([&] { return matmul(a, b, options); });
}

static nb::object factorize(const Any &cov, double tol) {
  Array matrix = toArray(cov);
  return viewInNumpy(callRuntime([&] { return cholesky(matrix, tol); }));
}

void bindMatmul(nb::module_ &module) {
  module.def("matmul", multiply, "a"_a, "b"_a, nb::kw_only(), "fast"_a = false,
             "out"_a = nb::none(), "accumulate"_a = false,
             "device"_a = nb::none());
  module.def("cholesky", factorize, "cov"_a, "tol"_a);
}

} // namespace kybos::python
