#include "Ranks/CollectorShares.h"

#include "Collectors/BankState.h"
#include "Collectors/TallyState.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::detail;

CollectorShares::CollectorShares(Arguments &arguments) {
  for (Argument &argument : arguments) {
    if (const auto *bank = argument.bank()) {
      shares.push_back({*bank, Bank(bank->fields(), bank->device())});
      argument = shares.back().own;
    } else if (const auto *tally = argument.tally()) {
      auto share = std::ranges::find_if(shares, [&](const Share &earlier) {
        const auto *other = earlier.callers.tally();
        return other && *other == *tally;
      });
      if (share == shares.end())
        share = shares.insert(
            share, {*tally, Tally(tally->shape(),
                                  {tally->batches(), tally->device()})});
      argument = share->own;
    }
  }
}

void CollectorShares::store(ByteWriter &writer) {
  for (Share &share : shares) {
    const auto *tally = share.own.tally();
    writer.putBytes(tally ? tally->serialize() : share.own.bank()->serialize());
    share.own = Scalar(0);
  }
}

void CollectorShares::addStored(ByteReader &reader) {
  for (Share &share : shares)
    share.byRank.push_back(reader.getBytes());
}

template <typename KindOfStage, typename Collector>
static std::unique_ptr<Stage>
stageAll(const Collector &collector,
         std::span<const std::span<const std::byte>> byRank) {
  auto stage = std::make_unique<KindOfStage>(collector);
  for (std::span<const std::byte> bytes : byRank)
    stage->absorb(Collector::parse(bytes));
  return stage;
}

void CollectorShares::commit() const {
  if (shares.empty())
    return;
  std::vector<Use> uses;
  for (const Share &share : shares) {
    const auto *tally = share.callers.tally();
    uses.push_back({tally ? &Access::state(*tally).hazards
                          : &Access::state(*share.callers.bank()).hazards,
                    Use::Update});
  }
  auto stages = std::make_shared<Stages>();
  auto task = std::make_shared<Task>();
  task->work = [this, stages](LaunchControl &) {
    Stages filled;
    for (const auto &[callers, own, byRank] : shares) {
      const auto *tally = callers.tally();
      filled.push_back(tally ? stageAll<TallyStage>(*tally, byRank)
                             : stageAll<BankStage>(*callers.bank(), byRank));
    }
    stages->swap(filled);
  };
  task->commit = [stages] {
    for (const auto &stage : *stages)
      stage->commit();
  };
  runOnHost(task, uses);
}
