// In-order, asynchronous work on a device.

#ifndef KYBOS_RUNTIME_QUEUE_H
#define KYBOS_RUNTIME_QUEUE_H

#include "kybos/Runtime/Device.h"

#include <memory>
#include <span>

namespace kybos {

class Array;
namespace detail {
struct Access;
struct QueueState;
struct Task;
} // namespace detail

struct Progress {
  int64_t done = 0;
  int64_t total = 0;
};

/// The end of a piece of work. A default event is already done.
class Event {
public:
  Event() = default;

  /// Throws the work's failure. An event from `Queue::record` throws as
  /// `Queue::wait` does.
  void wait() const;
  bool isDone() const;
  /// Asks the work to stop; if it was not done, it fails with CancelledError.
  void cancel() const;
  /// A launch's items.
  Progress progress() const;
  /// Waits for both events.
  double secondsSince(const Event &earlier) const;

private:
  friend struct detail::Access;
  std::shared_ptr<detail::Task> state;
};

struct QueueOptions {
  /// For a native device; 0 means the device's own count.
  unsigned threads = 0;
  /// One of the device's targets, to be used alone.
  std::string target;
};

/// Copies share one queue. Its work goes on when the last copy is dropped.
class Queue {
public:
  /// A new queue, apart from the device's default one.
  explicit Queue(const Device &device, const QueueOptions &options = {});

  Device device() const;
  /// Best first.
  const std::vector<std::string> &targets() const;
  unsigned threads() const;

  /// Waits for the work so far, and throws its first failure that nothing has
  /// raised yet.
  void wait() const;
  Event record() const;
  /// Later work on this queue starts after `event`.
  void waitFor(const Event &event) const;
  /// Runs `work` in order, when it may use the arrays' `memory()` as declared.
  Event submit(std::function<void()> work, std::span<const Array> reads = {},
               std::span<const Array> writes = {}) const;

  bool operator==(const Queue &) const = default;

private:
  friend struct detail::Access;
  std::shared_ptr<detail::QueueState> state;
};

/// Where work should go. A device or selector stands for its default queue.
class Placement {
public:
  /// Wherever the operands are, else the current queue.
  Placement() = default;
  Placement(Queue queue) : chosen(std::move(queue)) {}
  Placement(const Device &device) : chosen(device.defaultQueue()) {}
  Placement(const Selector &selector) : Placement(Device(selector)) {}
  Placement(const std::string &selector) : Placement(Selector(selector)) {}
  Placement(const char *selector) : Placement(Selector(selector)) {}

  const std::optional<Queue> &queue() const { return chosen; }
  Queue queueOrCurrent() const;

private:
  std::optional<Queue> chosen;
};

/// While it lives, this thread's waits leave the work to other threads and call
/// `poll` about 20 times a second. If that throws, the awaited work is
/// cancelled, with whatever this thread queued ahead of it, and the exception
/// leaves the wait.
class WaitObserver {
public:
  explicit WaitObserver(std::function<void(Progress)> poll);
  WaitObserver(const WaitObserver &) = delete;
  WaitObserver &operator=(const WaitObserver &) = delete;
  ~WaitObserver();

private:
  std::function<void(Progress)> poll;
  const std::function<void(Progress)> *outer;
};

/// For a process that is about to exit: cancels all work, now and from now on,
/// and gives what is running two seconds to leave its driver.
void stopAllWork();

} // namespace kybos

#endif // KYBOS_RUNTIME_QUEUE_H
