// What passes need to know about a kernel's tallies, banks and prints.

#ifndef KYBOS_TRANSFORMS_COLLECTORS_H
#define KYBOS_TRANSFORMS_COLLECTORS_H

#include "kybos/Dialect/Dialect.h"
#include "kybos/Runtime/Signature.h"

namespace kybos::ir {

inline bool isCollectorType(mlir::Type type) {
  return mlir::isa<TallyType, BankType>(type);
}

/// Reports a tally or a bank that the kernel uses in a way that cannot be
/// lowered. The functions below take a kernel that has passed this.
llvm::LogicalResult checkCollectors(KernelOp kernel);

/// Nothing if the kernel never adds to the tally.
std::optional<size_t> getTallyRank(mlir::Value tally);

std::vector<Field> describeFields(BankType bank);
/// `rank` is that of a tally.
Parameter describeCollector(std::string name, mlir::Type type,
                            std::optional<size_t> rank);

/// In the order in which their entries number them.
llvm::SmallVector<DebugPrintOp> findPrints(mlir::Operation *kernel);
/// Those prints as `Signature::prints` holds them.
std::vector<std::string> describePrints(KernelOp kernel);

/// The types of the slots of JournalAbi.h: those of a journal, or of a tally.
llvm::SmallVector<mlir::Type> getJournalSlotTypes(mlir::MLIRContext *context);
llvm::SmallVector<mlir::Type> getTallySlotTypes(mlir::MLIRContext *context,
                                                size_t rank);

} // namespace kybos::ir

#endif // KYBOS_TRANSFORMS_COLLECTORS_H
