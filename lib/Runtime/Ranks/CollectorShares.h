// The tallies and banks of a launch whose items the ranks share.

#ifndef KYBOS_LIB_RUNTIME_RANKS_COLLECTORSHARES_H
#define KYBOS_LIB_RUNTIME_RANKS_COLLECTORSHARES_H

#include "Support/Bytes.h"
#include "kybos/Runtime/Kernel.h"

namespace kybos::detail {

/// Each rank fills empty ones. The caller's take in all of those at once, and
/// only if every rank has succeeded.
class CollectorShares {
public:
  CollectorShares() = default;
  /// Puts the empty ones in place of the caller's.
  explicit CollectorShares(Arguments &arguments);

  /// This rank's, which it lets go of.
  void store(ByteWriter &writer);
  /// Takes the ranks in order. The reader's bytes must last until `commit`.
  void addStored(ByteReader &reader);
  void commit() const;

private:
  struct Share {
    Argument callers;
    Argument own;
    std::vector<std::span<const std::byte>> byRank;
  };
  std::vector<Share> shares;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_RANKS_COLLECTORSHARES_H
