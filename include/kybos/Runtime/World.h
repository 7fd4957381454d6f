// The processes that run one program together, and what they do in common.

#ifndef KYBOS_RUNTIME_WORLD_H
#define KYBOS_RUNTIME_WORLD_H

#include "kybos/Runtime/Error.h"
#include "kybos/Runtime/Kernel.h"

namespace kybos {

class Executor;
namespace detail {
class Group;
struct Gathering;
} // namespace detail

/// The ranks disagree, one of them has failed or ended, or they cannot talk.
class CollectiveError : public Error {
public:
  explicit CollectiveError(const std::string &message,
                           std::optional<int> absentRank = std::nullopt)
      : Error(message), absent(absentRank) {}
  /// The rank that ended while this one waited for it.
  std::optional<int> absentRank() const { return absent; }

private:
  std::optional<int> absent;
};

enum class ReduceOp : uint8_t { Sum, Prod, Min, Max };
/// "sum", "prod", "min" or "max".
std::string_view toString(ReduceOp op);
ReduceOp parseReduceOp(std::string_view name);

using Bytes = std::vector<std::byte>;

/// Every rank makes the same collective calls in the same order. If they
/// differ, all throw CollectiveError, and the world works afterwards. Copies
/// share it.
class World {
public:
  /// One rank, alone.
  World();
  /// Takes over a connected stream socket for each other rank, in their order.
  World(int rank, std::vector<int> sockets);
  /// Sends each rank its bytes, and gives what each sent, by rank. While it
  /// waits it calls `poll`, which may throw.
  using Exchange = std::function<std::vector<Bytes>(
      std::span<const std::span<const std::byte>> outgoing,
      const std::function<void()> &poll)>;
  /// Ranks that another library has connected.
  World(int rank, int size, Exchange exchange);
  /// One rank, whose launches and samples the executor's workers run. Their
  /// kernels cannot write arrays.
  explicit World(std::shared_ptr<Executor> executor);

  /// Null unless it was made of one.
  Executor *executor() const;
  int rank() const;
  int size() const;
  /// By this rank, so far.
  uint64_t bytesSent() const;

  void barrier() const;

  /// Only the root's value is read. Arrays arrive on the device of the one that
  /// this rank passed, here and below.
  Bytes broadcast(Bytes value, int root = 0) const;
  Scalar broadcast(Scalar value, int root = 0) const;
  Array broadcast(const Array &value, int root = 0) const;

  /// By rank. Sizes, shapes and types may differ. A collective that is built on
  /// the first gives its own `name`, on which the ranks must agree.
  std::vector<Bytes> allGather(Bytes value,
                               std::string name = "all_gather") const;
  std::vector<Scalar> allGather(Scalar value) const;
  std::vector<Array> allGather(const Array &value) const;

  /// Element by element. The type stays, except that a sum of Bool is I64. A
  /// float sum is exact and rounded once, a float product goes in rank order,
  /// and an integer that does not fit is an OverflowError on all ranks.
  Scalar allReduce(Scalar value, ReduceOp op = ReduceOp::Sum) const;
  Array allReduce(const Array &value, ReduceOp op = ReduceOp::Sum) const;

  /// The items of a `launch`, `sum` or `mean` that this rank runs.
  Items share(Items items) const;
  /// Every rank gets the result, or the LaunchError, that one process would.
  /// They must agree on the kernel, the items, the scalars, the arrays' shapes
  /// and the generator's state; without a generator, rank 0's default is used.
  /// Every rank's tallies and banks gain what all the items wrote, but an array
  /// only what the rank's own did. All three wait.
  void launch(const Kernel &kernel, Items items, Arguments arguments = {},
              const LaunchOptions &options = {}) const;
  std::vector<ExactSum> sum(const Kernel &kernel, Items items,
                            Arguments arguments = {},
                            const LaunchOptions &options = {}) const;
  std::vector<Estimate> mean(const Kernel &kernel, Items items,
                             Arguments arguments = {},
                             const LaunchOptions &options = {}) const;

  /// In place of a collective that this rank cannot make: the others throw.
  void refuse(std::string_view reason) const;
  /// Ends this rank's part of a task: the others' collectives throw until they
  /// have ended theirs too. Gives all reports, by rank.
  std::vector<Bytes> finish(const Bytes &report) const;

  bool operator==(const World &) const = default;

private:
  friend class Sample;
  friend World world();
  friend void leaveWorld();
  explicit World(std::shared_ptr<detail::Group> group);
  /// Checks that the ranks agree on a sample, and gives the options, with one
  /// generator's state, that all of them use. This rank must not be alone.
  LaunchOptions settle(const Kernel &kernel, Items items, Arguments arguments,
                       const LaunchOptions &options) const;
  /// One pass over a sample, whose totals start empty. The ranks must agree on
  /// its `title`.
  void gather(const std::string &title, const Kernel &kernel, Items items,
              Arguments arguments, const LaunchOptions &settled,
              const detail::Gathering &gathering) const;

  std::shared_ptr<detail::Group> group;
};

/// This process's world: the one that was set, else that of `mpirun` or `srun`,
/// which the first call joins, else one rank alone. CollectiveError under a
/// launcher whose ranks cannot be reached.
World world();
void setWorld(World world);
/// For a rank over sockets that is done: those that wait for it throw at once.
void leaveWorld();

struct Rank {
  int index = 0;
  int count = 1;
  /// The same among the ranks of this machine, if the launcher tells.
  int localIndex = 0;
  int localCount = 1;
};

/// This process's place, without joining anything: so also under `torchrun`,
/// without MPI, and in a forked child.
Rank findRank();

/// Children of the default generator, to be the defaults of new ranks. What
/// later calls give does not depend on `count`.
std::vector<Generator> spawnRankGenerators(size_t count);

} // namespace kybos

#endif // KYBOS_RUNTIME_WORLD_H
