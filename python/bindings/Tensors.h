// PyTorch counts the writes to a tensor, so that autograd can refuse one that
// has changed since it was saved. Kybos's writes must count too.

#ifndef KYBOS_PYTHON_TENSORS_H
#define KYBOS_PYTHON_TENSORS_H

#include "Bindings.h"
#include "kybos/Runtime/Array.h"

namespace kybos::python {

/// The owner for an array over `object`'s memory, which starts at `address`. If
/// that is a tensor, `noteWrite` finds it for as long as the owner lives.
std::shared_ptr<void> watchTensor(nb::handle object, uint64_t address,
                                  std::shared_ptr<void> owner);

/// Call it, with the GIL, for any array that is about to be written.
void noteWrite(const Array &array);

} // namespace kybos::python

#endif // KYBOS_PYTHON_TENSORS_H
