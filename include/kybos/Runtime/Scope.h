// The stack of device scopes, and the hooks that follow it.

#ifndef KYBOS_RUNTIME_SCOPE_H
#define KYBOS_RUNTIME_SCOPE_H

#include "kybos/Runtime/Queue.h"

#include <exception>

namespace kybos {

class Provider;
namespace detail {
struct ScopeNode;
} // namespace detail

/// A context manager that is entered and left with a scope.
class Hook {
public:
  virtual ~Hook() = default;
  /// If this throws, `exit` is not called.
  virtual void enter() {}
  /// `error` is what is leaving the scope, where that is known.
  virtual void exit(const std::exception_ptr & /*error*/) {}
  /// Asked after `enter`. A hook that has a provider is an offloader.
  virtual std::shared_ptr<Provider> provider() { return nullptr; }
};

/// Null means that the hook has nothing to do on this queue.
using HookFactory = std::function<std::unique_ptr<Hook>(const Queue &)>;

/// The user's hooks, for all threads, which each scope enters in order.
std::vector<HookFactory> getNestedContextFactories();
void setNestedContextFactories(std::vector<HookFactory> factories);

/// Appends a factory to that list for as long as it lives.
class HookRegistration {
public:
  explicit HookRegistration(HookFactory factory);
  HookRegistration(const HookRegistration &) = delete;
  HookRegistration &operator=(const HookRegistration &) = delete;
  ~HookRegistration();
};

/// A hook that does nothing but attach `provider`.
std::unique_ptr<Hook> makeOffloader(std::shared_ptr<Provider> provider);

/// Pushes a queue, then enters the registered hooks and `extraHooks`. If one
/// throws, those entered are left and the stack is as it was.
Queue enterScope(const Placement &on,
                 std::span<const HookFactory> extraHooks = {});
/// Waits for the innermost scope's work, leaves its hooks in reverse and pops
/// it, whatever is thrown. Then it throws what a hook threw last or, unless
/// `error` is already leaving the scope, a failure that nothing has raised.
void exitScope(const std::exception_ptr &error = nullptr);

/// An immutable stack; null is the empty one. Each thread has its own, and a
/// scheduler of coroutines may swap it.
using ScopeStack = std::shared_ptr<const detail::ScopeNode>;
ScopeStack getScopeStack();
void setScopeStack(ScopeStack stack);
/// For a scheduler that is not told when coroutines switch: `refresh` is called
/// on any thread that is about to read its stack, and may set it.
void setScopeRefresher(void (*refresh)());

class Scope {
public:
  explicit Scope(const Placement &on,
                 std::span<const HookFactory> extraHooks = {});
  Scope(const Scope &) = delete;
  Scope &operator=(const Scope &) = delete;
  /// Exits if `exit` was not called. It cannot throw, so it prints instead.
  ~Scope();

  const Queue &queue() const { return active; }
  /// As `exitScope`. Error if this is not the innermost scope.
  void exit(const std::exception_ptr &error = nullptr);

private:
  Queue active;
  ScopeStack entered;
};

/// The innermost scope's queue, else the global one.
Queue getCurrentQueue();
Backend getCurrentBackend();
DeviceType getCurrentDeviceType();
size_t getNumActivatedQueues();
bool isInDeviceContext();
/// For all threads. It starts on KYBOS_DEVICE or "native:cpu:0".
void setGlobalQueue(const Placement &on);

} // namespace kybos

#endif // KYBOS_RUNTIME_SCOPE_H
