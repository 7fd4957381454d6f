// What gathers one result of a kernel over many items. Threads, GPUs and ranks
// all reduce through this interface, and know no kind of accumulator.

#ifndef KYBOS_LIB_RUNTIME_REDUCTIONS_ACCUMULATOR_H
#define KYBOS_LIB_RUNTIME_REDUCTIONS_ACCUMULATOR_H

#include "Support/Bytes.h"
#include "kybos/Runtime/Signature.h"

#include <functional>
#include <memory>

namespace kybos::detail {

/// How a GPU keeps an accumulator: as words that start at zero, and that an
/// entry of the kernel's module adds rows to.
struct DeviceLayout {
  struct Dispatch {
    std::vector<uint64_t> arguments;
    int64_t workItems;
  };

  /// Empty if a GPU cannot keep it. The rows are then copied to the host, a
  /// piece at a time, and given to `Accumulator::add`.
  std::string entry;
  /// None if there is nothing to add.
  size_t words = 0;
  /// The words must be merged, and cleared, before they hold more rows.
  int64_t maxRows = INT64_MAX;
  /// Adds the first rows of `values` to `words`. Both are handles of memory.
  std::function<Dispatch(uint64_t words, uint64_t values, int64_t rows)> add;
};

/// What it holds must not depend on the order or the grouping of its items.
class Accumulator {
public:
  virtual ~Accumulator() = default;

  virtual DeviceLayout layout() const = 0;

  /// `rows` holds the result of each item in [first, first + count).
  virtual void add(const std::byte *rows, int64_t first, int64_t count) = 0;

  /// Each of these takes in another accumulator of the same kind and result:
  /// itself, its words from a device, or what it has stored.
  virtual void merge(const Accumulator &other) = 0;
  virtual void mergeWords(std::span<const int64_t> words, int64_t rows) = 0;
  virtual void mergeStored(ByteReader &reader) = 0;

  virtual void store(ByteWriter &writer) const = 0;
};

/// One for each result of a kernel.
using Accumulators = std::vector<std::shared_ptr<Accumulator>>;

/// What a launch gathers, if its caller chooses that and not its mode.
struct Gathering {
  /// For a thread or a device to fill. Any thread may call it.
  std::function<Accumulators()> makeEmpty;
  /// What the launch adds to.
  Accumulators totals;
};

inline void mergeAll(const Accumulators &totals, const Accumulators &parts) {
  for (size_t i = 0; i < totals.size(); ++i)
    totals[i]->merge(*parts[i]);
}

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_REDUCTIONS_ACCUMULATOR_H
