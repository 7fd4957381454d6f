// A sampler's state and cursor, which a checkpoint holds as plain numbers.

#include "Fuzzing.h"
#include "kybos/Runtime/DistributedSampler.h"

#include <cstring>

using namespace kybos;
using namespace kybos::test;

namespace {
struct Numbers {
  int64_t length, replicas, rank, offset;
  uint64_t seed, epoch, asked, flags;
};
} // namespace

static DistributedSampler make(const Numbers &given) {
  // PyTorch's order is a table.
  bool isTorch = given.flags & 8 && given.length < 1000;
  return DistributedSampler(
      given.length, {given.replicas, given.rank, (given.flags & 1) != 0,
                     given.seed, (given.flags & 2) != 0, (given.flags & 4) != 0,
                     isTorch ? SamplerOrder::Torch : SamplerOrder::Kybos});
}

/// What one rank alone would get at this place of the epoch.
static int64_t indexAt(Numbers given, SamplerState state, uint64_t place) {
  given.replicas = 1;
  given.rank = 0;
  DistributedSampler alone = make(given);
  state.offset = static_cast<int64_t>(place % given.length);
  alone.setState(state);
  return alone.startPass().next().value();
}

void test::fuzz(const Bytes &input) {
  Numbers given{};
  if (input.size() != sizeof(given))
    return;
  std::memcpy(&given, input.data(), sizeof(given));
  SamplerState state;
  auto sampler = unlessRefused<ValueError>([&] {
    DistributedSampler made = make(given);
    state = made.getState();
    state.epoch = given.epoch;
    state.offset = given.offset;
    made.setState(state);
    return made;
  });
  if (!sampler)
    return;
  REQUIRE(sampler->getState() == state);

  int64_t size = sampler->size();
  DistributedSampler::Pass pass = sampler->startPass();
  uint64_t place = static_cast<uint64_t>(given.offset) + given.rank;
  for (int64_t turn = 0; turn < 3; ++turn, place += given.replicas) {
    std::optional<int64_t> index = pass.next();
    REQUIRE(index.has_value() == (turn < size));
    REQUIRE(!index || (*index >= 0 && *index < given.length));
    REQUIRE(!index || *index == indexAt(given, state, place));
  }

  sampler->setCursor({given.offset, given.asked});
  int64_t reached = sampler->getState().offset;
  REQUIRE(given.offset <= reached && reached <= given.length);
}
