// A turn on a queue for the calling thread's own code.

#ifndef KYBOS_RUNTIME_LOAN_H
#define KYBOS_RUNTIME_LOAN_H

#include "kybos/Runtime/Array.h"

#include <future>

namespace kybos {

/// As `Queue::submit`, but the work is what this thread does while the object
/// lives, which must end on the same thread. Until then it may use the driver's
/// handles and the arrays' `memory()` as declared, and cannot wait for a queue.
class QueueLoan {
public:
  /// Waits for its turn, and throws the failure of work that it depends on.
  QueueLoan(const Queue &queue, std::span<const Array> reads,
            std::span<const Array> writes);
  QueueLoan(const QueueLoan &) = delete;
  QueueLoan &operator=(const QueueLoan &) = delete;
  ~QueueLoan();

private:
  /// Its destruction lets the queue go on.
  std::promise<void> isOver;
};

} // namespace kybos

#endif // KYBOS_RUNTIME_LOAN_H
