// Writes a vector of items' entries to their thread's journal.

#ifndef KYBOS_LIB_TARGET_CPU_JOURNALS_H
#define KYBOS_LIB_TARGET_CPU_JOURNALS_H

#include "LaneValues.h"
#include "kybos/Dialect/Dialect.h"
#include "kybos/Target/LLVM/Memory.h"

namespace kybos::ir {

/// `live` is the set of the lanes that write.
void lowerJournalOp(JournalWriteOp entry, const Lanes &lanes,
                    LaneValues &values, ConstantPool &constants, Expr live);
void lowerJournalOp(JournalAddOp add, const Lanes &lanes, LaneValues &values,
                    ConstantPool &constants, Expr live);
/// For scalar words, where `live` has at most one lane.
void lowerLoneEntry(JournalWriteOp entry, LaneValues &values, Expr live);

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_CPU_JOURNALS_H
