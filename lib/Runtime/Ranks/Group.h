// Keeps the ranks in step. Every collective is made of rounds in which each
// rank tells each other what it is doing, so all of them see any mismatch.

#ifndef KYBOS_LIB_RUNTIME_RANKS_GROUP_H
#define KYBOS_LIB_RUNTIME_RANKS_GROUP_H

#include "Ranks/Transport.h"
#include "Threads/Locks.h"

#include <atomic>

namespace kybos::detail {

/// What a rank has for the others in a round.
struct Offering {
  /// Such as "broadcast(root=1)". It must be the same on all ranks.
  std::string title;
  /// One for all, or one for each rank.
  std::vector<Bytes> contents{1};
};

class Group {
public:
  /// Without a transport, more than one rank cannot talk: so in a forked child.
  Group(int rank, int size, std::unique_ptr<Transport> transport)
      : rank(rank), size(size), transport(std::move(transport)) {}

  /// Gives what each rank had for this one. If `prepare` throws, so do all
  /// ranks.
  std::vector<Bytes> round(const std::function<Offering()> &prepare);
  std::vector<Bytes> gather(std::string title, Bytes contents = {});

  /// As in World.
  void refuse(std::string_view reason);
  std::vector<Bytes> finish(const Bytes &report);

  /// Tells the others that this process exits, for a transport that would not
  /// notice. They hear it at their next round.
  void announceExit();
  /// Does nothing in a forked child.
  void abandon();

  const int rank;
  const int size;
  std::atomic<uint64_t> bytesSent{0};
  /// Only a rank that is alone may have one.
  std::shared_ptr<Executor> executor;

private:
  enum class Kind : uint8_t { Collective, Refusal, Finish, Exit };
  struct Message {
    Kind kind;
    std::string title;
    Bytes contents;
  };

  std::vector<Message> exchange(Kind kind, Offering offering);
  std::vector<Bytes> transfer(const Parcels &parcels, std::string_view title);
  void checkInStep(const std::vector<Message> &messages) const;
  CollectiveError absenceOf(int absent, std::string_view title) const;

  std::unique_ptr<Transport> transport;
  uint64_t epoch = processEpoch();
  std::atomic<bool> isBusy{false};
  /// Why there can be no more rounds. Guarded by `isBusy`.
  std::optional<CollectiveError> end;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_RANKS_GROUP_H
