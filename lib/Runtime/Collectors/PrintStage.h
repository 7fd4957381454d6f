// What the items of a launch print.

#ifndef KYBOS_LIB_RUNTIME_COLLECTORS_PRINTSTAGE_H
#define KYBOS_LIB_RUNTIME_COLLECTORS_PRINTSTAGE_H

#include "Collectors/Stage.h"
#include "kybos/Runtime/Formatting.h"

#include <list>

namespace kybos::detail {

/// It keeps the first prints in the order of the items, whichever run first.
class PrintStage final : public Stage {
public:
  static constexpr size_t maxPrints = 10000;

  explicit PrintStage(const Signature &signature);

  /// What the items up to `lastItem` printed.
  std::string text(int64_t lastItem);

  std::unique_ptr<Stage> makeEmpty() const override;
  size_t wordsPerEntry() const override { return words; }
  void take(Entries entries) override;
  void endRange() override { keepFirst(); }
  bool wantsMore() const override { return prints.size() <= maxPrints; }
  void absorb(Stage &other) override;
  void commit() noexcept override {}

private:
  struct Print {
    int64_t item;
    uint64_t pattern;
    std::vector<uint64_t> values;

    bool operator<(const Print &other) const { return item < other.item; }
  };

  void keepFirst();

  std::string kernel;
  std::vector<Pattern> patterns;
  size_t words = 2;
  std::list<Print> prints;
  /// No further print of this item or a higher one can be among the first.
  int64_t cutoff = INT64_MAX;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_COLLECTORS_PRINTSTAGE_H
