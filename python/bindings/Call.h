// Reads the arguments of `map`, `sum`, `mean` and `launch`.

#ifndef KYBOS_PYTHON_CALL_H
#define KYBOS_PYTHON_CALL_H

#include "Bindings.h"
#include "kybos/Runtime/Kernel.h"

namespace kybos::python {

/// A kernel with what Python's calling convention adds to its signature.
struct CompiledKernel {
  Kernel kernel;
  /// The Python function's name and those of its parameters.
  std::string name;
  nb::tuple names;
  /// By name.
  nb::dict defaults;
  /// The parameters before this one cannot be passed by keyword.
  size_t firstKeyword;
  /// This parameter and those after it must be passed by keyword.
  size_t firstKeywordOnly;
  bool returnsTuple;
};

struct Call {
  Call(const CompiledKernel &compiled, const nb::args &positional,
       const nb::kwargs &keywords);

  Items items;
  Arguments arguments;
  LaunchOptions options;
  bool showsProgress = false;
};

} // namespace kybos::python

#endif // KYBOS_PYTHON_CALL_H
