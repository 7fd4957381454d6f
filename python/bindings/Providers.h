// Providers that are written in Python.

#ifndef KYBOS_PYTHON_PROVIDERS_H
#define KYBOS_PYTHON_PROVIDERS_H

#include "Bindings.h"
#include "kybos/Runtime/Offloader.h"

namespace kybos::python {

/// Null unless the object is a `kybos.Provider`.
std::shared_ptr<Provider> toProvider(nb::handle object);

} // namespace kybos::python

#endif // KYBOS_PYTHON_PROVIDERS_H
