// What all the items of a launch add to.

#ifndef KYBOS_DIALECT_COLLECTOROPS_TD
#define KYBOS_DIALECT_COLLECTOROPS_TD

include "kybos/Dialect/Dialect.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

#endif // KYBOS_DIALECT_COLLECTOROPS_TD
