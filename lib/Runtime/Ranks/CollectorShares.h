// The tallies and banks of a launch whose items ranks or workers share.

#ifndef KYBOS_LIB_RUNTIME_RANKS_COLLECTORSHARES_H
#define KYBOS_LIB_RUNTIME_RANKS_COLLECTORSHARES_H

#include "Support/Bytes.h"
#include "kybos/Runtime/Kernel.h"

#include <map>

namespace kybos::detail {

/// Each part of the launch fills empty ones. The caller's take in all of those
/// at once, and only if every part has succeeded.
class CollectorShares {
public:
  CollectorShares() = default;
  /// Puts the empty ones in place of the caller's.
  explicit CollectorShares(Arguments &arguments);

  /// This part's, which it lets go of.
  void store(ByteWriter &writer);
  /// The parts may come in any order, and `place` rises with their items.
  void addStored(ByteReader &reader, int64_t place);
  void commit() const;

private:
  struct Share {
    Argument callers;
    Argument own;
    /// By place. Tallies are merged as they come, and so take only one.
    std::map<int64_t, Argument> parts;
  };
  std::vector<Share> shares;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_RANKS_COLLECTORSHARES_H
