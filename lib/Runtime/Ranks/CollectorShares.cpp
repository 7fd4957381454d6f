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

void CollectorShares::addStored(ByteReader &reader, int64_t place) {
  for (auto &[callers, own, parts] : shares) {
    std::span<const std::byte> bytes = reader.getBytes();
    if (callers.bank()) {
      parts.emplace(place, Bank::parse(bytes));
    } else if (parts.empty()) {
      parts.emplace(place, Tally::parse(bytes));
    } else {
      Argument &sum = parts.begin()->second;
      sum = sum.tally()->merge(Tally::parse(bytes));
    }
  }
}

template <typename KindOfStage, typename Collector>
static std::unique_ptr<Stage>
stageAll(const Collector *(Argument::*get)() const, const Argument &callers,
         const std::map<int64_t, Argument> &parts) {
  auto stage = std::make_unique<KindOfStage>(*(callers.*get)());
  for (const auto &[place, part] : parts)
    stage->absorb(*(part.*get)());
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
    for (const auto &[callers, own, parts] : shares)
      filled.push_back(
          callers.tally()
              ? stageAll<TallyStage>(&Argument::tally, callers, parts)
              : stageAll<BankStage>(&Argument::bank, callers, parts));
    stages->swap(filled);
  };
  task->commit = [stages] {
    for (const auto &stage : *stages)
      stage->commit();
  };
  runOnHost(task, uses);
}
