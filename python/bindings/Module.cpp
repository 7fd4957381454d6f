#include "Bindings.h"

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
  bindProviders(module);
  bindScopes(module);
}
