// Many calls of a driver wait for the kernels that are running, and a kernel
// with a loop may never end. Nothing can interrupt such a call, so it waits
// here instead, where Ctrl-C and an exit can.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_COMMON_LOOPGATE_H
#define KYBOS_LIB_RUNTIME_DRIVERS_COMMON_LOOPGATE_H

#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>

namespace kybos::detail {

/// Users are admitted in the order of their arrival, and those of one kind
/// together. Call it only within VendorCalls.
class LoopGate {
public:
  enum class User : uint8_t { Loops, Calls, Garbage };

private:
  struct Place {
    User user;
    std::shared_ptr<void> garbage;
  };
  using Line = std::list<Place>;

public:
  /// A thread that holds one gets any other at once.
  class Pass {
  public:
    /// It throws if the wait is interrupted.
    Pass(LoopGate &gate, User user);
    Pass(const Pass &) = delete;
    Pass &operator=(const Pass &) = delete;
    ~Pass() { leave(); }

  private:
    friend class LoopGate;
    void enter();
    void leave();

    LoopGate &gate;
    const User user;
    std::optional<Line::iterator> place;
  };

  /// Calls it when no loop is running. A thread that holds a pass for loops
  /// gives that up meanwhile, so its own must have ended.
  void callBetweenLoops(const std::function<void()> &call);
  /// Destroys it now, or else when the users before it have left.
  void discard(std::shared_ptr<void> garbage);
  /// Whether a kernel with a loop is running, or is about to.
  bool hasLoops();

private:
  using Lock = std::unique_lock<std::mutex>;

  std::optional<Line::iterator> enterForAWhile(User user);
  void advance(Lock &lock);

  std::mutex mutex;
  std::condition_variable hasAdvanced;
  Line line;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DRIVERS_COMMON_LOOPGATE_H
