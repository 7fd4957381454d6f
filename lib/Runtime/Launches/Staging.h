// The tallies, the banks and the output of one launch.

#ifndef KYBOS_LIB_RUNTIME_LAUNCHES_STAGING_H
#define KYBOS_LIB_RUNTIME_LAUNCHES_STAGING_H

#include "Collectors/Stage.h"
#include "kybos/Runtime/Offloader.h"

namespace kybos::detail {

/// Whether a kernel has any journal.
bool collects(const Signature &signature);

/// ValueError if a tally's batches would split a replicate of Sobol points.
/// Such batches are not independent, so their errors would be wrong.
void checkBatches(const LaunchRequest &request);

/// It has a stage for each journal, in the order of their slots.
class Staging {
public:
  explicit Staging(const LaunchRequest &request);

  /// Makes the task one that fills and commits these stages.
  static void attach(const std::shared_ptr<Staging> &staging, Task &task,
                     std::vector<Use> &uses);
  /// The task's work starts with the first, and ends with the second.
  void begin(Items items);
  void finish();

  /// A driver fills these, from one thread, and then delivers them. It does so
  /// after a failure too, for the sake of what was printed.
  Stages makeEmpty() const;
  void deliver(Stages filled);

  /// What the items up to `lastItem` printed. Call it once the task is over.
  std::string takeOutput(int64_t lastItem);

private:
  Arguments collectors;
  Stages own;
  Stages delivered;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_LAUNCHES_STAGING_H
