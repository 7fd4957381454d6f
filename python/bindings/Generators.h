// The parts of the module that build on a generator.

#ifndef KYBOS_PYTHON_GENERATORS_H
#define KYBOS_PYTHON_GENERATORS_H

#include "Bindings.h"

namespace kybos::python {

void bindDraws(nb::module_ &module);
void bindSamplers(nb::module_ &module);
void bindWords(nb::module_ &module);

} // namespace kybos::python

#endif // KYBOS_PYTHON_GENERATORS_H
