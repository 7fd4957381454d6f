// How bytes get from rank to rank.

#ifndef KYBOS_LIB_RUNTIME_RANKS_TRANSPORT_H
#define KYBOS_LIB_RUNTIME_RANKS_TRANSPORT_H

#include "kybos/Runtime/World.h"

#include <chrono>

namespace kybos::detail {

/// By rank. Several ranks may be sent the same bytes.
using Parcels = std::vector<std::shared_ptr<const Bytes>>;

class Transport {
public:
  virtual ~Transport() = default;

  /// Sends each other rank its parcel and receives one from each; this rank's
  /// own entry comes back empty. `poll` is called while waiting, and may throw.
  /// After any exception, only `abandon` may be called.
  virtual std::vector<Bytes> exchange(const Parcels &outgoing,
                                      const std::function<void()> &poll) = 0;
  /// Sees to it that no rank waits for this one forever.
  virtual void abandon() noexcept = 0;
};

/// The longest that a wait goes without calling `poll`.
inline constexpr std::chrono::milliseconds transportPollPeriod(50);

/// What `exchange` throws when a rank has gone.
struct Departure {
  int rank;
};

std::unique_ptr<Transport> makeSocketTransport(int rank,
                                               std::vector<int> sockets);
std::unique_ptr<Transport> makeRelay(World::Exchange carry);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_RANKS_TRANSPORT_H
