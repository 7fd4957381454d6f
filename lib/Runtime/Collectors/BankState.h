// What a Bank points to, and its stage.

#ifndef KYBOS_LIB_RUNTIME_COLLECTORS_BANKSTATE_H
#define KYBOS_LIB_RUNTIME_COLLECTORS_BANKSTATE_H

#include "Collectors/Stage.h"
#include "Support/Access.h"
#include "kybos/Runtime/Bank.h"

#include <list>

namespace kybos::detail {

/// The entries of a range of items, in their final order. A bank grows by
/// these, so it never moves what it holds.
struct BankRun {
  /// Any item of the range, to order the runs of one launch.
  int64_t item;
  std::vector<std::byte> bytes;
};

/// Only work that has declared its use of `hazards` touches what changes.
struct BankState {
  std::vector<Field> fields;
  std::optional<Device> device;
  size_t entryBytes = 0;
  std::list<BankRun> runs;
  /// In all the runs.
  size_t bytes = 0;
  Hazards hazards;
};

/// "f64", or "records (x: f64, cell: u32)".
std::string describe(const std::vector<Field> &fields);

/// What one emptying of a journal gave, in its columns. A block never grows,
/// so it is not copied again.
struct PendingEntries {
  size_t count;
  std::vector<uint64_t> words;

  std::span<const uint64_t> items() const { return {words.data(), count}; }
};

class BankStage final : public Stage {
public:
  explicit BankStage(Bank bank);
  ~BankStage() override { *staged -= bytes; }

  /// Takes the entries of a bank of the same kind, which nothing else uses, to
  /// follow those so far.
  void absorb(const Bank &other);

  std::unique_ptr<Stage> makeEmpty() const override;
  size_t wordsPerEntry() const override { return 1 + bank.fields().size(); }
  void take(Entries entries) override;
  void endRange() override;
  void absorb(Stage &other) override;
  void commit() noexcept override;

private:
  void reserve(size_t more);

  Bank bank;
  /// Those of this stage's entries, and of all the stages of the launch.
  size_t bytes = 0;
  std::shared_ptr<std::atomic<size_t>> staged;
  /// In the order of their items.
  std::list<BankRun> runs;
  /// The entries since the last range ended.
  std::vector<PendingEntries> pending;
  size_t pendingCount = 0;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_COLLECTORS_BANKSTATE_H
