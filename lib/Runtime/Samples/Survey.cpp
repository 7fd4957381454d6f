#include "Samples/Survey.h"

#include "Launches/Request.h"
#include "Queues/Scheduler.h"
#include "Ranks/Delegation.h"
#include "Samples/Question.h"
#include "Support/Text.h"
#include "kybos/Runtime/Sha256.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::detail;

template <typename Column>
std::vector<Column> Sample::select(const std::vector<Column> &all) const {
  std::vector<size_t> starts{0};
  for (const Result &result : kernel().signature().results)
    starts.push_back(starts.back() + result.length.value_or(1));
  std::vector<Column> own;
  for (const Part &part : parts) {
    auto first = all.begin() + starts[part.result] + part.firstColumn;
    own.insert(own.end(), first, first + part.columns);
  }
  return own;
}

Survey::Pass Survey::stage(int64_t begin, int64_t end, double of) const {
  auto size = static_cast<double>(std::max<int64_t>(sample.size(), 1));
  return {begin, end, of * static_cast<double>(end) / size};
}

size_t Survey::filledParts() const {
  return std::ranges::count_if(sample.parts, &Sample::Part::columns);
}

uint32_t Survey::replicates() const {
  const auto *state =
      std::get_if<GeneratorState>(&sample.launchOptions().generator);
  return state ? state->replicates : 0;
}

void Survey::observe(Pass pass, const std::function<void(Items)> &body) {
  Items items = sample.slice(pass.begin, pass.end).items();
  int64_t share = sample.world().share(items).count;
  double before = reached;
  std::optional<WaitObserver> observer;
  if (const Poll *outer = currentPoll())
    observer.emplace([&, outer](Progress own) {
      // The launch may still be waiting behind another, or for other ranks.
      if (own.total == share && share != 0)
        reached = before + (pass.reaches - before) *
                               static_cast<double>(own.done) /
                               static_cast<double>(share);
      // Rounding must not take the count past the size.
      double done = std::min(reached, 1 - 0x1p-50) * sample.size();
      (*outer)({static_cast<int64_t>(done), sample.size()});
    });
  body(items);
  reached = pass.reaches;
}

/// The ranks agreed on each sample when they made it. The digest tells whether
/// they now ask about the same one.
std::string Survey::titleOf(Items items) const {
  Sha256 hash;
  hash.update(sample.kernel().name());
  if (const auto *state =
          std::get_if<GeneratorState>(&sample.launchOptions().generator))
    hash.update(state->serialize());
  for (const Argument &argument : sample.arguments())
    if (const auto *scalar = std::get_if<Scalar>(&argument))
      hash.update(scalar->str() + ",");
  for (const Sample::Part &part : sample.parts)
    hash.update(concat(part.result, ":", part.firstColumn, ":", part.columns));
  hash.update(concat(",", sample.size()));
  Digest digest = hash.digest();
  return concat(question, " of sample ", toHex(std::span(digest).first(4)),
                " in range(", items.first, ", ", items.first + items.count,
                ")");
}

void Survey::run(Pass pass, Answer &answer) {
  Question asked{{}, std::shared_ptr<Answer>(&answer, [](Answer *) {})};
  for (const Sample::Part &part : sample.parts)
    asked.parts.push_back({part.result, part.firstColumn, part.columns});
  Gathering gathering = asked.gathering(sample.kernel().signature().results);
  observe(pass, [&](Items items) {
    if (Executor *executor = sample.world().executor())
      delegate(*executor,
               {sample.kernel(), LaunchMode::Sample, items, sample.arguments(),
                asked.serialize()},
               sample.launchOptions(), gathering.totals);
    else if (ranks() == 1)
      gather(sample.kernel(), items, sample.arguments(), sample.launchOptions(),
             gathering);
    else
      sample.gatherAcross(titleOf(items), items, gathering);
  });
}

std::vector<ExactSum> Survey::sum(Pass pass) {
  std::vector<ExactSum> all;
  observe(pass, [&](Items items) {
    all = sample.world().sum(sample.kernel(), items, sample.arguments(),
                             sample.launchOptions());
  });
  return sample.select(all);
}

std::vector<Estimate> Survey::mean(Pass pass) {
  std::vector<Estimate> all;
  observe(pass, [&](Items items) {
    all = sample.world().mean(sample.kernel(), items, sample.arguments(),
                              sample.launchOptions());
  });
  return sample.select(all);
}
