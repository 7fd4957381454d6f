// A list that kernels append to: docs/tallies.md.

#ifndef KYBOS_RUNTIME_BANK_H
#define KYBOS_RUNTIME_BANK_H

#include "kybos/Runtime/Array.h"

namespace kybos {

namespace detail {
struct BankState;
} // namespace detail

/// It holds its entries by launch, then by item, then in the order of
/// appending. Copies share them, and members wait, as those of a Tally do.
class Bank {
public:
  /// With no device, launches on any device may use the bank.
  explicit Bank(std::vector<Field> fields,
                std::optional<Device> device = std::nullopt);
  /// A bank of numbers.
  explicit Bank(DType dtype, std::optional<Device> device = std::nullopt)
      : Bank(std::vector<Field>{{"", dtype}}, device) {}

  const std::vector<Field> &fields() const;
  std::optional<Device> device() const;

  int64_t size() const;
  /// A copy of one field of every entry: on the bank's device if it has one,
  /// else on the current queue's.
  Array array(size_t field = 0) const;
  /// A copy of every entry, with no padding between its fields.
  std::vector<std::byte> entries() const;
  void clear() const;

  /// The device is not stored.
  std::vector<std::byte> serialize() const;
  static Bank parse(std::span<const std::byte> bytes);

  /// Whether the two share their entries.
  bool operator==(const Bank &) const = default;

private:
  friend struct detail::Access;
  std::shared_ptr<detail::BankState> state;
};

} // namespace kybos

#endif // KYBOS_RUNTIME_BANK_H
