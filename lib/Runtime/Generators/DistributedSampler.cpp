#include "kybos/Runtime/DistributedSampler.h"

#include "Support/Text.h"
#include "kybos/Runtime/Error.h"

#include <algorithm>
#include <numeric>
#include <random>

using namespace kybos;
using namespace kybos::detail;

/// From this length on, `torch.randperm` uses another method.
static constexpr int64_t torchLengthLimit = UINT32_MAX / 20;

/// `torch.randperm` on the CPU, which ignores the seed's high half.
static std::vector<uint32_t> shuffleAsTorch(uint32_t length, uint64_t seed) {
  std::mt19937 words(static_cast<uint32_t>(seed));
  std::vector<uint32_t> order(length);
  std::iota(order.begin(), order.end(), 0);
  for (uint32_t i = 0; i + 1 < length; ++i)
    std::swap(order[i],
              order[i + static_cast<uint32_t>(words()) % (length - i)]);
  return order;
}

std::string_view kybos::toString(SamplerOrder order) {
  return order == SamplerOrder::Torch ? "torch" : "kybos";
}

SamplerOrder kybos::parseSamplerOrder(std::string_view name) {
  for (SamplerOrder order : {SamplerOrder::Kybos, SamplerOrder::Torch})
    if (toString(order) == name)
      return order;
  throw ValueError(
      concat("`order` must be 'kybos' or 'torch', not '", name, "'"));
}

std::optional<int64_t> DistributedSampler::Pass::next() {
  uint64_t turn = cursor->asked;
  cursor->asked = std::min(turn, count) + 1;
  if (turn >= count)
    return std::nullopt;
  // Padding goes on with the order's first indices.
  uint64_t place = (cursor->start + rank + turn * replicas) % length;
  return order(static_cast<int64_t>(place));
}

DistributedSampler::DistributedSampler(int64_t length,
                                       const SamplerOptions &options)
    : dataLength(length), settings(options) {
  if (length < 0)
    throw ValueError(concat("the data set's length is negative: ", length));
  if (options.replicas < 1)
    throw ValueError(concat("the number of replicas must be 1 or more, not ",
                            options.replicas));
  if (options.rank < 0 || options.rank >= options.replicas)
    throw ValueError(concat("the rank must be from 0 to ", options.replicas - 1,
                            ", not ", options.rank));
  if (options.order == SamplerOrder::Torch && options.shuffle &&
      length >= torchLengthLimit)
    throw ValueError(concat("the order 'torch' equals PyTorch's only below ",
                            torchLengthLimit, " samples, and there are ",
                            length, "; use the order 'kybos'"));
}

DistributedSampler::DistributedSampler(const DistributedSampler &other)
    : DistributedSampler(other.dataLength, other.settings) {
  *this = other;
}

DistributedSampler &
DistributedSampler::operator=(const DistributedSampler &other) {
  if (this == &other)
    return *this;
  dataLength = other.dataLength;
  settings = other.settings;
  currentEpoch = other.currentEpoch;
  setCursor(other.cursor());
  return *this;
}

void DistributedSampler::checkEpoch(uint64_t epoch) const {
  if (settings.order == SamplerOrder::Torch && settings.shuffle &&
      epoch > UINT64_MAX - settings.seed)
    throw ValueError(
        "the order 'torch' needs the sum of the seed and the epoch "
        "to be below 2^64, as PyTorch does");
}

void DistributedSampler::setEpoch(uint64_t epoch) {
  checkEpoch(epoch);
  if (epoch != currentEpoch)
    setCursor({});
  currentEpoch = epoch;
}

void DistributedSampler::setCursor(SamplerCursor cursor) {
  if (cursor.start < 0 || cursor.start > dataLength)
    throw ValueError(concat("the state's offset must be from 0 to ", dataLength,
                            ", not ", cursor.start));
  latest = std::make_shared<SamplerCursor>(cursor);
}

int64_t DistributedSampler::shareOf(int64_t rank, int64_t start) const {
  int64_t left = dataLength - start, over = left % settings.replicas;
  bool getsExtra = !settings.dropLast && over > (settings.pad ? 0 : rank);
  return left / settings.replicas + getsExtra;
}

uint64_t DistributedSampler::totalSize() const {
  if (!settings.pad && !settings.dropLast)
    return dataLength;
  return static_cast<uint64_t>(samplesPerEpoch()) * settings.replicas;
}

int64_t DistributedSampler::nextStart() const {
  uint64_t count = shareOf(settings.rank, latest->start);
  bool isOver = latest->asked >= std::max<uint64_t>(count, 1);
  return isOver ? 0 : latest->start;
}

std::function<int64_t(int64_t)> DistributedSampler::makeOrder() const {
  if (!settings.shuffle)
    return [](int64_t place) { return place; };
  if (settings.order == SamplerOrder::Torch)
    return [order = shuffleAsTorch(dataLength, settings.seed + currentEpoch)](
               int64_t place) { return order[place]; };
  GeneratorState key = Generator(settings.seed).foldIn(currentEpoch).getState();
  return [order = Permutation(dataLength, key)](int64_t place) {
    return order[place];
  };
}

DistributedSampler::Pass DistributedSampler::startPass() {
  Pass pass;
  pass.order = makeOrder();
  pass.count = size();
  setCursor({nextStart()});
  pass.cursor = latest;
  pass.ownEpoch = currentEpoch;
  pass.length = dataLength;
  pass.replicas = settings.replicas;
  pass.rank = settings.rank;
  return pass;
}

SamplerState
DistributedSampler::getState(std::optional<int64_t> consumed) const {
  // Rank 0's share is the longest. A shorter one that was asked for one more
  // has seen the others take their last.
  int64_t longest = shareOf(0, latest->start);
  if (consumed && (*consumed < 0 || *consumed > longest))
    throw ValueError(
        concat("`consumed` counts one rank's samples in this pass, ",
               "from 0 to ", longest, ", but it is ", *consumed));
  uint64_t turns =
      consumed.value_or(std::min<uint64_t>(latest->asked, longest));
  uint64_t offset = latest->start + turns * settings.replicas;
  return {.length = dataLength,
          .shuffle = settings.shuffle,
          .seed = settings.seed,
          .order = settings.order,
          .epoch = currentEpoch,
          .offset =
              static_cast<int64_t>(std::min<uint64_t>(offset, dataLength))};
}

void DistributedSampler::setState(const SamplerState &state) {
  auto match = [](std::string_view name, const auto &saved, const auto &own) {
    if (saved != own)
      throw ValueError(concat("the state was saved with the ", name, " ", saved,
                              ", but this sampler has ", own));
  };
  auto inWords = [](bool flag) { return std::string(flag ? "on" : "off"); };
  match("stream version", state.version, streamVersion);
  match("length", state.length, dataLength);
  match("shuffle", inWords(state.shuffle), inWords(settings.shuffle));
  match("seed", state.seed, settings.seed);
  match("order", toString(state.order), toString(settings.order));
  checkEpoch(state.epoch);
  setCursor({state.offset});
  currentEpoch = state.epoch;
}
