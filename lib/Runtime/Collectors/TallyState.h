// What a Tally points to, and its stage.

#ifndef KYBOS_LIB_RUNTIME_COLLECTORS_TALLYSTATE_H
#define KYBOS_LIB_RUNTIME_COLLECTORS_TALLYSTATE_H

#include "Collectors/Cells.h"
#include "Support/Access.h"
#include "kybos/Runtime/Tally.h"

#include <list>

namespace kybos::detail {

/// Only work that has declared its use of `hazards` touches what changes.
struct TallyState {
  Shape shape;
  TallyOptions options;
  int64_t bins;
  /// The items of each batch. A tally without batches has one here.
  std::vector<int64_t> items;
  /// The tally is their sum. A launch commits by appending one, which cannot
  /// fail, and the next user merges it.
  std::list<Cells> parts;
  Hazards hazards;

  int64_t batches() const { return std::ssize(items); }
  int64_t cellCount() const { return bins * batches(); }
  int64_t count() const;
  /// Merges the parts into one.
  Cells &settle();
  /// Calls `use` with that one, in order with the tally's launches.
  void access(const std::function<void(Cells &)> &use);
};

/// These give the bins in row-major order.
std::vector<double> totalsOver(const TallyState &tally, Cells &cells,
                               int64_t divisor);
std::vector<double> standardErrors(const TallyState &tally, Cells &cells);

class TallyStage final : public Stage {
public:
  explicit TallyStage(Tally tally);

  /// Counts the items [first, first + count) too. These two are for queued
  /// work, and throw OverflowError if the count would reach 2^63.
  void countItems(int64_t first, int64_t count);
  /// Empties a tally of the same kind, which nothing else uses, into this.
  void absorb(const Tally &other);

  const TallyState &target() const { return Access::state(tally); }
  Cells &cells() { return part.front(); }

  std::unique_ptr<Stage> makeEmpty() const override;
  size_t wordsPerEntry() const override { return 3; }
  size_t bestCount() const override { return part.front().bestCount(); }
  void take(Entries entries) override { cells().add(entries); }
  void absorb(Stage &other) override;
  void commit() noexcept override;

private:
  void reserveItems(int64_t count);

  Tally tally;
  std::list<Cells> part;
  /// Empty until some are counted.
  std::vector<int64_t> items;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_COLLECTORS_TALLYSTATE_H
