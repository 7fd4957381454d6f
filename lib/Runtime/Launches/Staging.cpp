#include "Launches/Staging.h"

#include "Collectors/BankState.h"
#include "Collectors/PrintStage.h"
#include "Collectors/TallyState.h"
#include "Support/Text.h"
#include "Threads/Locks.h"
#include "kybos/Runtime/Exceptions.h"

#include <algorithm>
#include <utility>

using namespace kybos;
using namespace kybos::detail;

bool detail::collects(const Signature &signature) {
  return !signature.prints.empty() ||
         std::ranges::any_of(signature.parameters, [](const Parameter &own) {
           return own.collector != Collector::None;
         });
}

void detail::checkBatches(const LaunchRequest &request) {
  for (size_t i = 0; request.replicates != 0 && i < request.arguments.size();
       ++i)
    if (const Tally *tally = request.arguments[i].tally();
        tally && request.replicates % tally->batches().value_or(1) != 0)
      throw ValueError(
          concat("the tally `", request.kernel.signature().parameters[i].name,
                 "` has ", *tally->batches(),
                 " batches, but the Sobol points have ", request.replicates,
                 " replicates, and errors need whole replicates in "
                 "each batch; make the two numbers equal"));
}

Staging::Staging(const LaunchRequest &request) {
  for (const Argument &argument : request.arguments) {
    if (const auto *tally = argument.tally())
      own.push_back(std::make_unique<TallyStage>(*tally));
    else if (const auto *bank = argument.bank())
      own.push_back(std::make_unique<BankStage>(*bank));
    else
      continue;
    collectors.push_back(argument);
  }
  if (const Signature &signature = request.kernel.signature();
      !signature.prints.empty())
    own.push_back(std::make_unique<PrintStage>(signature));
}

void Staging::attach(const std::shared_ptr<Staging> &staging, Task &task,
                     std::vector<Use> &uses) {
  for (const Argument &argument : staging->collectors) {
    const auto *tally = argument.tally();
    uses.push_back({tally ? &Access::state(*tally).hazards
                          : &Access::state(*argument.bank()).hazards,
                    Use::Update});
  }
  task.isRepeatable = false;
  task.commit = [staging] {
    for (const auto &stage : staging->own)
      stage->commit();
  };
}

void Staging::begin(Items items) {
  std::vector<Tally> counted;
  for (size_t i = 0; i < collectors.size(); ++i)
    if (const auto *tally = collectors[i].tally();
        tally && std::ranges::count(counted, *tally) == 0) {
      static_cast<TallyStage &>(*own[i]).countItems(items.first, items.count);
      counted.push_back(*tally);
    }
}

Stages Staging::makeEmpty() const {
  Stages empty;
  for (const auto &stage : own)
    empty.push_back(stage->makeEmpty());
  return empty;
}

/// Threads merge in pairs, with no lock held, until one is left.
void Staging::deliver(Stages filled) {
  while (true) {
    Stages others;
    if (std::lock_guard lock(mutexFor(this)); delivered.empty())
      return delivered.swap(filled);
    else
      others.swap(delivered);
    for (size_t i = 0; i < filled.size(); ++i)
      filled[i]->absorb(*others[i]);
  }
}

void Staging::finish() {
  // A child would destroy a stage that is half changed.
  ForkDelay delay;
  Stages filled = std::exchange(delivered, {});
  for (size_t i = 0; i < filled.size(); ++i)
    own[i]->absorb(*filled[i]);
}

std::string Staging::takeOutput(int64_t lastItem) {
  Stages &holder = delivered.empty() ? own : delivered;
  return static_cast<PrintStage &>(*holder.back()).text(lastItem);
}
