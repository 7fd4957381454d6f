#include "kybos/Runtime/Scope.h"

#include "Queues/ScopeStack.h"
#include "Support/Text.h"
#include "Threads/Published.h"
#include "kybos/Runtime/Error.h"

#include <cstdio>

using namespace kybos;
using namespace kybos::detail;

namespace {

struct RegisteredHook {
  HookFactory factory;
  const HookRegistration *registration = nullptr;
};

constinit Immortal<Published<std::vector<RegisteredHook>>> registeredHooks;
constinit Immortal<Published<Queue>> globalQueue;
constinit std::atomic<void (*)()> refresher{nullptr};
thread_local ScopeStack thisStack;

const ScopeStack &currentStack() {
  if (auto *refresh = refresher.load())
    refresh();
  return thisStack;
}

class ProviderHook final : public Hook {
public:
  explicit ProviderHook(std::shared_ptr<Provider> attached)
      : attached(std::move(attached)) {}
  std::shared_ptr<Provider> provider() override { return attached; }

private:
  std::shared_ptr<Provider> attached;
};

Queue makeGlobalQueue() {
  std::optional<std::string> text = getEnvironment("KYBOS_DEVICE");
  if (!text)
    return Device("native:cpu:0").defaultQueue();
  Selector selector;
  try {
    selector = *text;
  } catch (const ValueError &error) {
    throw ValueError(concat("KYBOS_DEVICE: ", error.what()));
  }
  try {
    return Device(selector).defaultQueue();
  } catch (const DeviceError &error) {
    throw DeviceError(concat("KYBOS_DEVICE: ", error.what()));
  }
}

void enterHook(const HookFactory &factory, ScopeStack &top) {
  std::shared_ptr<Hook> hook = factory(top->activation->queue);
  if (!hook)
    return;
  auto node =
      std::make_shared<ScopeNode>(ScopeNode{top, top->activation, hook});
  hook->enter();
  top = node;
  node->provider = hook->provider();
  thisStack = top;
}

/// Leaves the hooks of `top`'s scope and pops it. As in Python, each hook sees
/// the latest error, and that is returned.
std::exception_ptr unwind(ScopeStack top, std::exception_ptr error) {
  for (; top->hook; top = top->outer) {
    thisStack = top->outer;
    try {
      top->hook->exit(error);
    } catch (...) {
      error = std::current_exception();
    }
  }
  top->activation->isOver = true;
  thisStack = top->outer;
  return error;
}

/// The new error, if leaving the scope has raised one.
std::exception_ptr leave(const ScopeStack &top, const std::exception_ptr &error,
                         bool raiseFailures) {
  std::exception_ptr latest = error;
  try {
    awaitAll(top->activation->tasks, raiseFailures);
  } catch (...) {
    latest = std::current_exception();
  }
  latest = unwind(top, latest);
  return latest == error ? nullptr : latest;
}

void printIgnored(const std::exception_ptr &error) {
  constexpr const char *format = "kybos: error at the end of a scope: %s\n";
  try {
    std::rethrow_exception(error);
  } catch (const std::exception &exception) {
    std::fprintf(stderr, format, exception.what());
  } catch (...) {
    std::fprintf(stderr, format, "an exception of unknown type");
  }
}

} // namespace

std::vector<HookFactory> kybos::getNestedContextFactories() {
  std::vector<HookFactory> factories;
  if (auto hooks = registeredHooks->get())
    for (const RegisteredHook &hook : *hooks)
      factories.push_back(hook.factory);
  return factories;
}

void kybos::setNestedContextFactories(std::vector<HookFactory> factories) {
  std::vector<RegisteredHook> hooks;
  for (HookFactory &factory : factories)
    hooks.push_back({std::move(factory)});
  registeredHooks->set(std::move(hooks));
}

HookRegistration::HookRegistration(HookFactory factory) {
  RegisteredHook hook{std::move(factory), this};
  registeredHooks->update([&](auto &hooks) { hooks.push_back(hook); });
}

HookRegistration::~HookRegistration() {
  registeredHooks->update([&](auto &hooks) {
    std::erase_if(hooks, [&](auto &hook) { return hook.registration == this; });
  });
}

std::unique_ptr<Hook> kybos::makeOffloader(std::shared_ptr<Provider> provider) {
  return std::make_unique<ProviderHook>(std::move(provider));
}

Queue kybos::enterScope(const Placement &on,
                        std::span<const HookFactory> extraHooks) {
  Queue queue = on.queueOrCurrent();
  ScopeStack top = std::make_shared<ScopeNode>(ScopeNode{
      currentStack(),
      std::make_shared<Activation>(queue, getNumActivatedQueues() + 1)});
  thisStack = top;
  try {
    if (auto hooks = registeredHooks->get())
      for (const RegisteredHook &hook : *hooks)
        enterHook(hook.factory, top);
    for (const HookFactory &factory : extraHooks)
      enterHook(factory, top);
  } catch (...) {
    std::rethrow_exception(unwind(top, std::current_exception()));
  }
  return queue;
}

void kybos::exitScope(const std::exception_ptr &error) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): it is popped.
  ScopeStack top = currentStack();
  if (!top)
    throw Error("there is no device scope to leave");
  if (top->activation->isOver)
    throw Error("this device scope has already been left");
  if (std::exception_ptr raised = leave(top, error, !error))
    std::rethrow_exception(raised);
}

ScopeStack kybos::getScopeStack() { return currentStack(); }
void kybos::setScopeStack(ScopeStack stack) { thisStack = std::move(stack); }
void kybos::setScopeRefresher(void (*refresh)()) { refresher = refresh; }

Scope::Scope(const Placement &on, std::span<const HookFactory> extraHooks)
    : active(enterScope(on, extraHooks)), entered(thisStack) {}

Scope::~Scope() {
  if (!entered || entered->activation->isOver)
    return;
  if (std::exception_ptr raised = leave(entered, nullptr, true))
    printIgnored(raised);
}

void Scope::exit(const std::exception_ptr &error) {
  if (!entered || entered != currentStack())
    throw Error("only the innermost device scope can be left");
  entered = nullptr;
  exitScope(error);
}

Queue kybos::getCurrentQueue() {
  return currentStack() ? thisStack->activation->queue
                        : *globalQueue->getOrMake(makeGlobalQueue);
}

Backend kybos::getCurrentBackend() {
  return getCurrentQueue().device().backend();
}

DeviceType kybos::getCurrentDeviceType() {
  return getCurrentQueue().device().type();
}

size_t kybos::getNumActivatedQueues() {
  return currentStack() ? thisStack->activation->depth : 0;
}

bool kybos::isInDeviceContext() { return currentStack() != nullptr; }

void kybos::setGlobalQueue(const Placement &on) {
  globalQueue->set(on.queueOrCurrent());
}

const ScopeNode *detail::innermostScopeNode() { return currentStack().get(); }

std::optional<Queue> detail::peekCurrentQueue() {
  if (currentStack())
    return thisStack->activation->queue;
  auto global = globalQueue->get();
  return global ? std::optional(*global) : std::nullopt;
}

Queue detail::preferredQueue(const Device &device) {
  // The global queue is not made here: its device may not even exist.
  if (currentStack() && thisStack->activation->queue.device() == device)
    return thisStack->activation->queue;
  if (auto global = globalQueue->get(); global && global->device() == device)
    return *global;
  return device.defaultQueue();
}
