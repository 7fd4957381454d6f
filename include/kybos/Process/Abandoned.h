// Work whose caller has been interrupted: docs/process.md.

#ifndef KYBOS_PROCESS_ABANDONED_H
#define KYBOS_PROCESS_ABANDONED_H

#include <atomic>

namespace kybos::detail {

/// Whether nobody wants the result of this thread's work any more. It may then
/// end early, by throwing anything.
bool isAbandoned();

/// Says where this thread's work finds that out, or with null that it never is.
void setAbandonedFlag(const std::atomic<bool> *flag);

} // namespace kybos::detail

#endif // KYBOS_PROCESS_ABANDONED_H
