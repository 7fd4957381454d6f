// What a launch has written to a tally, a bank or its output, and that does not
// count until the launch has succeeded. Drivers fill stages from journals, and
// know no kind of stage.

#ifndef KYBOS_LIB_RUNTIME_COLLECTORS_STAGE_H
#define KYBOS_LIB_RUNTIME_COLLECTORS_STAGE_H

#include "Queues/Scheduler.h"

#include <memory>
#include <span>

namespace kybos::detail {

/// Entries of a journal, as JournalAbi.h lays them out.
struct Entries {
  const uint64_t *words;
  size_t count;
  size_t capacity;

  /// One word of each.
  const uint64_t *column(size_t word) const { return words + word * capacity; }
};

/// What a stage holds must not depend on the order or the grouping of items.
class Stage {
public:
  virtual ~Stage() = default;

  /// Another for the same launch, for a thread or a device to fill.
  virtual std::unique_ptr<Stage> makeEmpty() const = 0;
  virtual size_t wordsPerEntry() const = 0;

  /// How many entries a thread should gather for one call of `take`.
  virtual size_t bestCount() const { return 512; }
  virtual void take(Entries entries) = 0;
  /// The entries since the last call are all those of a range of items.
  virtual void endRange() {}
  /// Whether the entries of items above those so far could make a difference.
  virtual bool wantsMore() const { return true; }
  /// Takes over what a stage from `makeEmpty` holds.
  virtual void absorb(Stage &other) = 0;

  /// Makes it count. It neither allocates nor takes long.
  virtual void commit() noexcept = 0;
};

using Stages = std::vector<std::unique_ptr<Stage>>;

/// Runs a task apart from every queue. It waits, and throws as `Array::wait`.
void runOnHost(const TaskPointer &task, std::span<const Use> uses);
/// The same for work that may change what `hazards` guards.
void runAlone(Hazards &hazards, bool isBrief,
              const std::function<void()> &work);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_COLLECTORS_STAGE_H
