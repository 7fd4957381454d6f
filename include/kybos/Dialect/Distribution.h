// The distributions that draws and fills can name.

#ifndef KYBOS_DIALECT_DISTRIBUTION_H
#define KYBOS_DIALECT_DISTRIBUTION_H

#include "mlir/IR/Operation.h"

namespace kybos::ir {

struct Distribution {
  llvm::StringLiteral name;
  bool isFloat;
  llvm::ArrayRef<llvm::StringLiteral> parameters;
  /// Whether leaving out all the parameters gives a standard form.
  bool hasStandardForm;
};

/// Null for an unknown name.
const Distribution *findDistribution(llvm::StringRef name);

/// The known names, for a message.
std::string listDistributions();

/// Reports on `op` if the distribution has no samples of this type, or takes
/// other parameters.
llvm::LogicalResult verifyDraw(mlir::Operation *op,
                               const Distribution &distribution,
                               mlir::Type sampleType,
                               mlir::TypeRange parameterTypes);

} // namespace kybos::ir

#endif // KYBOS_DIALECT_DISTRIBUTION_H
