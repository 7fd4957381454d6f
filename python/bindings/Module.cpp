#include "Bindings.h"
#include "kybos/Process/FloatModes.h"

NB_MODULE(_native, module) {
  using namespace kybos::python;
  // Queues and offloaders live as long as the process, by design.
  nb::set_leak_warnings(false);
  bindInterpreter();
  bindErrors();
  bindDevices(module);
  bindArrays(module);
  bindLoans(module);
  bindGenerators(module);
  bindEstimates(module);
  bindWorkers(module);
  bindKernels(module);
  bindMatmul(module);
  bindOperators(module);
  bindProviders(module);
  bindScopes(module);
  module.def(
      "call_in_default_float_modes",
      [](const Hinted<"collections.abc.Callable[[], typing.Any]"> &body)
          -> Any {
        kybos::detail::DefaultFloatModes modes;
        return body();
      },
      "body"_a,
      "Python's and NumPy's arithmetic obey the caller's rounding and "
      "flushing.");
}
