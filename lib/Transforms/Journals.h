// Lowers tallies, banks and prints to journals, as a kernel is flattened.

#ifndef KYBOS_LIB_TRANSFORMS_JOURNALS_H
#define KYBOS_LIB_TRANSFORMS_JOURNALS_H

#include "kybos/Transforms/Collectors.h"

namespace kybos::ir {

/// Both add their slots to `body`, whose first argument is the item.
void flattenCollector(mlir::BlockArgument parameter, mlir::Block &body);
void flattenPrints(mlir::Block &body);

} // namespace kybos::ir

#endif // KYBOS_LIB_TRANSFORMS_JOURNALS_H
