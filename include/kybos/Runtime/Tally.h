// Bins that kernels add to exactly: docs/tallies.md.

#ifndef KYBOS_RUNTIME_TALLY_H
#define KYBOS_RUNTIME_TALLY_H

#include "kybos/Runtime/Array.h"

namespace kybos {

namespace detail {
struct TallyState;
} // namespace detail

struct TallyOptions {
  /// With these, item i belongs to batch i % batches.
  std::optional<int64_t> batches;
  /// Left out, launches on any device may use the tally.
  std::optional<Device> device;
};

/// Copies share the bins. A launch adds to them only once it has succeeded.
/// Every member that reads or changes them first waits for the launches before
/// it, and throws a failure of theirs that nothing has raised yet.
class Tally {
public:
  static constexpr int64_t maxBatches = int64_t{1} << 20;

  /// OutOfMemoryError if the device could not hold the bins.
  explicit Tally(Shape shape, const TallyOptions &options = {});

  const Shape &shape() const;
  std::optional<int64_t> batches() const;
  std::optional<Device> device() const;

  /// The items launched.
  int64_t count() const;
  /// These give the bins in row-major order. A total, and a total over the
  /// count, is exact until it is rounded once.
  std::vector<double> total() const;
  std::vector<double> mean() const;
  /// From the scatter of the batches' means. It is NaN until two batches have
  /// items, and a ValueError for a tally without batches.
  std::vector<double> standardError() const;
  /// The memory that the bins take at present.
  size_t bytes() const;

  /// A new tally, on this one's device. ValueError if the shapes or the batches
  /// differ.
  Tally merge(const Tally &other) const;
  void clear() const;

  /// Equal sums give equal bytes. The device is not stored.
  std::vector<std::byte> serialize() const;
  static Tally parse(std::span<const std::byte> bytes);

  /// Whether the two share their bins.
  bool operator==(const Tally &) const = default;

private:
  friend struct detail::Access;
  std::shared_ptr<detail::TallyState> state;
};

} // namespace kybos

#endif // KYBOS_RUNTIME_TALLY_H
