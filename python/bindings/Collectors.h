#ifndef KYBOS_PYTHON_COLLECTORS_H
#define KYBOS_PYTHON_COLLECTORS_H

#include "Bindings.h"

namespace kybos::python {

void bindCollectors(nb::module_ &module);

} // namespace kybos::python

#endif // KYBOS_PYTHON_COLLECTORS_H
