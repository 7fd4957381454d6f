#include "kybos/Runtime/Offloader.h"

#include "Launches/Fit.h"
#include "Launches/Probing.h"
#include "Launches/ProgramSiblings.h"
#include "Launches/ProgramState.h"
#include "Launches/Request.h"
#include "Launches/Staging.h"
#include "Queues/QueueState.h"
#include "Queues/ScopeStack.h"
#include "Support/Text.h"
#include "kybos/Runtime/Error.h"
#include "kybos/Runtime/Interruptible.h"
#include "kybos/Runtime/Narrowing.h"

#include <algorithm>
#include <atomic>

using namespace kybos;
using namespace kybos::detail;

namespace kybos::detail {

struct Offloaders {
  struct Entry {
    std::string name;
    ProviderFactory factory;
    bool isOutermost;
    bool isOwn = false;
  };
  /// In the order in which they are asked.
  std::vector<Entry> entries;

  bool remove(std::string_view name) {
    return std::erase_if(entries,
                         [&](Entry &entry) { return entry.name == name; }) != 0;
  }
};

struct AttachedOffloaders {
  /// The registry from which these were made.
  std::shared_ptr<const Offloaders> registry;
  std::vector<std::shared_ptr<Provider>> providers;

  /// Null if there is none.
  Provider *outermost() const {
    return !providers.empty() && registry->entries.back().isOutermost
               ? providers.back().get()
               : nullptr;
  }
};

} // namespace kybos::detail

namespace {

constinit Immortal<Published<Offloaders>> offloaders;
/// Spares each small draw the registry's lock.
constinit std::atomic<bool> hasEverHadOthers{false};

using ExecutablePointer = std::shared_ptr<Executable>;

/// Stands in for a standing offloader that did not attach.
class Absent final : public Provider {
public:
  explicit Absent(std::string offloader) : offloader(std::move(offloader)) {}
  std::string name() const override { return offloader; }
  Offer offer(const LaunchRequest &request) override {
    return Decline{
        concat("it has no target for ", request.queue.device().filterString())};
  }

private:
  std::string offloader;
};

std::shared_ptr<const AttachedOffloaders> attachTo(const Queue &queue) {
  auto registry = offloaders->getOrMake([] { return Offloaders(); });
  Published<AttachedOffloaders> &slot = Access::state(queue).attached;
  auto attached = slot.get();
  if (attached && attached->registry == registry)
    return attached;
  AttachedOffloaders fresh{registry};
  for (const Offloaders::Entry &entry : registry->entries) {
    std::shared_ptr<Provider> provider = entry.factory(queue);
    fresh.providers.push_back(provider ? provider
                                       : std::make_shared<Absent>(entry.name));
  }
  slot.set(fresh);
  return std::make_shared<AttachedOffloaders>(std::move(fresh));
}

/// One launch's search for code.
class Search {
public:
  explicit Search(const LaunchRequest &request)
      : request(request), device(request.queue.device()),
        targets(request.queue.targets()),
        loaded(Access::state(request.kernel.program())
                   .loaded[request.kernel.index()]) {}

  ExecutablePointer run() {
    for (const ScopeNode *node = innermostScopeNode(); node;
         node = node->outer.get())
      if (node->provider && node->activation->queue == request.queue &&
          !node->activation->isOver)
        if (ExecutablePointer found = ask(*node->provider, false))
          return found;

    auto attached = attachTo(request.queue);
    Provider *outermost = attached->outermost();
    for (const auto &provider : attached->providers)
      if (provider.get() != outermost)
        if (ExecutablePointer found = ask(*provider, false))
          return found;

    if (ExecutablePointer found = findOwnCode())
      return found;
    if (ExecutablePointer found = outermost ? ask(*outermost, true) : nullptr)
      return found;
    if (!outermost)
      reasons.emplace_back("no compiler is attached");
    throw NoCodeError(concat("nothing can run kernel `", request.kernel.name(),
                             "` on ", device.filterString(), ":\n  ",
                             join(reasons, "\n  ")));
  }

  ExecutablePointer findKept() const {
    return findLoaded([&](const LoadedCode &entry) {
      return entry.bestTarget == targets.front() &&
             std::ranges::count(targets, entry.target) != 0;
    });
  }

private:
  ExecutablePointer ask(Provider &provider, bool keep) {
    Offer offer = provider.offer(request);
    if (auto *decline = std::get_if<Decline>(&offer)) {
      if (!decline->reason.empty())
        reasons.push_back(concat(provider.name(), ": ", decline->reason));
      return nullptr;
    }
    auto *code = std::get_if<std::shared_ptr<const Code>>(&offer);
    const Signature &signature = request.kernel.signature();
    // Code that has a signature says its own engine.
    if (dependsOnEngine(signature) && !provider.supports(signature.engine) &&
        !(code && *code && (*code)->signature)) {
      reasons.push_back(concat(provider.name(), ": it lacks the engine ",
                               toString(signature.engine)));
      return nullptr;
    }
    if (auto *executable = std::get_if<ExecutablePointer>(&offer);
        executable && *executable) {
      if (!(*executable)->collects() && collects(request.kernel.signature()))
        refuse(concat(provider.name(), " offered"),
               "it cannot add to a tally, append to a bank or print");
      return *executable;
    }
    if (!code || !*code)
      throw Error(concat(provider.name(), " offered a null pointer"));
    if (std::ranges::count(targets, (*code)->target) == 0)
      throw NoCodeError(concat(provider.name(), " offered code for ",
                               (*code)->target, ", but the queue runs ",
                               join(targets)));
    if (auto misfit = keep ? findMisfit(**code, request.kernel.signature())
                           : findMisfit(**code, request.kernel.signature(),
                                        request.arguments))
      refuse(concat(provider.name(), " offered"), *misfit);
    if (keep) {
      ExecutablePointer kept = load(**code, {device, {}, targets.front()});
      allowNarrowing(*kept, provider);
      return kept;
    }
    ExecutablePointer found = findLoaded([&](const LoadedCode &entry) {
      return !entry.offered.owner_before(*code) &&
             !code->owner_before(entry.offered) && entry.address == code->get();
    });
    return found ? found : load(**code, {device, *code, "", code->get()});
  }

  ExecutablePointer findOwnCode() {
    if (ExecutablePointer found = findKept())
      return found;
    const std::vector<Code> &codes = request.kernel.program()
                                         .artifact()
                                         .kernels[request.kernel.index()]
                                         .codes;
    for (const std::string &target : targets)
      if (auto code = std::ranges::find(codes, target, &Code::target);
          code != codes.end()) {
        if (auto misfit = findMisfit(*code, request.kernel.signature()))
          refuse("the program has", *misfit);
        return load(*code, {device, {}, targets.front()});
      }

    std::vector<std::string_view> present;
    for (const Code &code : codes)
      present.push_back(code.target);
    reasons.push_back(codes.empty()
                          ? explainLackOfCode(request.kernel)
                          : concat("the program has code for ", join(present),
                                   ", but the queue runs ", join(targets)));
    return nullptr;
  }

  [[noreturn]] void refuse(std::string_view origin,
                           std::string_view misfit) const {
    throw NoCodeError(concat(origin, " code that does not fit kernel `",
                             request.kernel.name(), "`: ", misfit));
  }

  template <typename Predicate>
  ExecutablePointer findLoaded(Predicate matches) const {
    if (auto entries = loaded.get())
      for (const LoadedCode &entry : *entries)
        if (entry.device == device && matches(entry))
          return entry.executable;
    return nullptr;
  }

  ExecutablePointer load(const Code &code, LoadedCode entry) {
    requireProbed(request, code.target, attachTo(request.queue)->outermost());
    entry.target = code.target;
    // A GPU's driver compiles the code once more.
    entry.executable = device.backend() == Backend::Native
                           ? device.driver().load(code)
                           : computeInterruptibly([device = device, code] {
                               return device.driver().load(code);
                             });
    if (!entry.executable->collects() && collects(request.kernel.signature()))
      throw NoCodeError(concat("kernel `", request.kernel.name(),
                               "` has a tally or a bank, or prints, which the "
                               "driver of ",
                               device.filterString(), " does not support"));
    loaded.update([&](std::vector<LoadedCode> &entries) {
      std::erase_if(entries, [](const LoadedCode &old) {
        return old.address && old.offered.expired();
      });
      entries.push_back(entry);
    });
    return entry.executable;
  }

  const LaunchRequest &request;
  Device device;
  const std::vector<std::string> &targets;
  Published<std::vector<LoadedCode>> &loaded;
  std::vector<std::string> reasons;
};

} // namespace

ExecutablePointer detail::findExecutable(const LaunchRequest &request) {
  return Search(request).run();
}

ExecutablePointer detail::findLastingExecutable(const LaunchRequest &request) {
  Search search(request);
  ExecutablePointer found = search.run();
  return found == search.findKept() ? found : nullptr;
}

static void addStanding(const Offloaders::Entry &added) {
  offloaders->update([&](Offloaders &registry) {
    registry.remove(added.name);
    registry.entries.insert(registry.entries.begin(), added);
  });
}

void kybos::addStandingOffloader(std::string name, ProviderFactory factory) {
  hasEverHadOthers = true;
  addStanding({std::move(name), std::move(factory), false});
}

void detail::addOwnOffloader(std::string name, ProviderFactory factory) {
  addStanding({std::move(name), std::move(factory), false, /*isOwn=*/true});
}

bool detail::hasOthersOffloaders() {
  if (!hasEverHadOthers)
    return false;
  auto registry = offloaders->get();
  return registry &&
         std::ranges::any_of(registry->entries, [](const auto &entry) {
           return !entry.isOutermost && !entry.isOwn;
         });
}

void kybos::setOutermostOffloader(std::string name, ProviderFactory factory) {
  Offloaders::Entry added{std::move(name), std::move(factory), true};
  offloaders->update([&](Offloaders &registry) {
    registry.remove(added.name);
    std::erase_if(registry.entries, [](auto &old) { return old.isOutermost; });
    registry.entries.push_back(added);
  });
}

bool kybos::removeStandingOffloader(std::string_view name) {
  bool removed = false;
  offloaders->update(
      [&](Offloaders &registry) { removed = registry.remove(name); });
  return removed;
}
