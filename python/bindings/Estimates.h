// Sums and means, as Python gets them.

#ifndef KYBOS_PYTHON_ESTIMATES_H
#define KYBOS_PYTHON_ESTIMATES_H

#include "Bindings.h"
#include "kybos/Runtime/Gradient.h"

namespace kybos::python {

/// One result of a kernel, from the columns that it has in a sum or a mean.
nb::object toResult(std::span<const ExactSum> columns, const Result &result);
nb::object toResult(std::span<const Estimate> columns, const Result &result);
/// The derivatives of one result, whose axes come before the parameter's.
nb::object toResult(Derivative derivative, const Result &result);

void bindSamples(nb::module_ &module);

} // namespace kybos::python

#endif // KYBOS_PYTHON_ESTIMATES_H
