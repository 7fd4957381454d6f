// How a part of a launch ended, on its way to another process.

#ifndef KYBOS_LIB_RUNTIME_RANKS_OUTCOME_H
#define KYBOS_LIB_RUNTIME_RANKS_OUTCOME_H

#include "Ranks/CollectorShares.h"
#include "Reductions/Accumulator.h"
#include "kybos/Runtime/Error.h"

namespace kybos::detail {

inline constexpr Format outcomeFormat{"\x89KYOUT\r\n", 1,
                                      "result of another process"};

/// What follows it is the collectors and the totals, a failed check, or the
/// text of another error.
enum class Outcome : uint8_t { Done, FailedCheck, Failed };

/// Each of these two starts with the kind of outcome.
void writeTotals(ByteWriter &writer, const Accumulators &totals,
                 CollectorShares &collectors);
void writeFailure(ByteWriter &writer, const std::exception &error);

LaunchError readFailedCheck(ByteReader &reader);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_RANKS_OUTCOME_H
