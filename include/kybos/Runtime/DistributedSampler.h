// One rank's share of a data set's indices, epoch by epoch (docs/sampler.md).

#ifndef KYBOS_RUNTIME_DISTRIBUTEDSAMPLER_H
#define KYBOS_RUNTIME_DISTRIBUTEDSAMPLER_H

#include "kybos/Runtime/Permutation.h"

#include <functional>
#include <optional>
#include <string_view>

namespace kybos {

enum class SamplerOrder : uint8_t {
  /// What `Generator(seed).foldIn(epoch)` draws first, in constant memory.
  Kybos,
  /// The indices of PyTorch's sampler.
  Torch,
};

/// "kybos" or "torch".
std::string_view toString(SamplerOrder order);
/// ValueError for any other name.
SamplerOrder parseSamplerOrder(std::string_view name);

struct SamplerOptions {
  int64_t replicas = 1;
  int64_t rank = 0;
  bool shuffle = true;
  uint64_t seed = 0;
  /// Leaves out the indices that do not divide among the ranks.
  bool dropLast = false;
  /// Otherwise: whether the shorter shares get an index again.
  bool pad = true;
  SamplerOrder order = SamplerOrder::Kybos;
};

/// A place in an epoch's order, from which any number of ranks can go on.
struct SamplerState {
  uint32_t version = streamVersion;
  int64_t length = 0;
  bool shuffle = true;
  uint64_t seed = 0;
  SamplerOrder order = SamplerOrder::Kybos;
  uint64_t epoch = 0;
  /// How many of the epoch's indices all ranks together have used.
  int64_t offset = 0;

  bool operator==(const SamplerState &) const = default;
};

/// How far a pass has come.
struct SamplerCursor {
  /// The place of rank 0's first index.
  int64_t start = 0;
  /// Calls of `next`, up to the first that gave nothing.
  uint64_t asked = 0;
};

/// Rank r of R takes the places r, r + R, ... of an order that all ranks share.
/// For one thread at a time, together with its passes.
class DistributedSampler {
public:
  /// One run through a rank's share. It may outlive its sampler.
  class Pass {
  public:
    /// Nothing at the end.
    std::optional<int64_t> next();
    uint64_t epoch() const { return ownEpoch; }

  private:
    friend class DistributedSampler;
    Pass() = default;

    std::function<int64_t(int64_t place)> order;
    std::shared_ptr<SamplerCursor> cursor;
    uint64_t ownEpoch = 0;
    uint64_t count = 0;
    uint64_t length = 0;
    uint64_t replicas = 1;
    uint64_t rank = 0;
  };

  explicit DistributedSampler(int64_t length,
                              const SamplerOptions &options = {});
  /// A copy goes on apart from the original.
  DistributedSampler(const DistributedSampler &other);
  DistributedSampler &operator=(const DistributedSampler &other);

  int64_t length() const { return dataLength; }
  const SamplerOptions &options() const { return settings; }
  uint64_t epoch() const { return currentEpoch; }
  /// Another epoch starts at its beginning; the current one keeps its place.
  void setEpoch(uint64_t epoch);

  /// How many indices this rank gets in a whole epoch, and all ranks together.
  int64_t samplesPerEpoch() const { return shareOf(settings.rank, 0); }
  uint64_t totalSize() const;
  /// How many indices the next pass gives.
  int64_t size() const { return shareOf(settings.rank, nextStart()); }

  /// Passes start where `setState` said until one has reached its end, and then
  /// at the epoch's beginning again.
  Pass startPass();

  /// The place after each rank has used `consumed` indices of the latest pass:
  /// by default as many as this rank was asked for.
  SamplerState getState(std::optional<int64_t> consumed = std::nullopt) const;
  /// ValueError if the state is of another order than this sampler's.
  void setState(const SamplerState &state);

  /// With the epoch, all that changes: for a copy in another process.
  SamplerCursor cursor() const { return *latest; }
  void setCursor(SamplerCursor cursor);

private:
  int64_t shareOf(int64_t rank, int64_t start) const;
  int64_t nextStart() const;
  void checkEpoch(uint64_t epoch) const;
  std::function<int64_t(int64_t)> makeOrder() const;

  int64_t dataLength;
  SamplerOptions settings;
  uint64_t currentEpoch = 0;
  std::shared_ptr<SamplerCursor> latest = std::make_shared<SamplerCursor>();
};

} // namespace kybos

#endif // KYBOS_RUNTIME_DISTRIBUTEDSAMPLER_H
