// What a fill's caller may have got wrong.

#ifndef KYBOS_LIB_RUNTIME_RANDOM_FILLPARAMETERS_H
#define KYBOS_LIB_RUNTIME_RANDOM_FILLPARAMETERS_H

#include "kybos/Runtime/Fill.h"

namespace kybos::detail {

inline DType typeOf(const Argument &argument) {
  const auto *array = std::get_if<Array>(&argument);
  return array ? array->dtype() : std::get<Scalar>(argument).dtype();
}

/// Throws unless the fill is valid. Leaves each parameter with its kernel's
/// type, and each array with the shape of `out`.
void checkFill(const Distribution &distribution, Arguments &parameters,
               const Array &out, bool endpoint);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_RANDOM_FILLPARAMETERS_H
