// What an executor's worker does.

#ifndef KYBOS_RUNTIME_CHUNK_H
#define KYBOS_RUNTIME_CHUNK_H

#include "kybos/Runtime/Executor.h"

namespace kybos {

/// Runs some of a job's items, and gives the outcome for the caller. A failed
/// item is an outcome too, and any other error is thrown. It changes nothing,
/// so a chunk whose outcome is lost can be run again.
Bytes runChunk(const Job &job, Items chunk, const Placement &on = {});

} // namespace kybos

#endif // KYBOS_RUNTIME_CHUNK_H
