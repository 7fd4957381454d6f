// From a call to something that can run.

#ifndef KYBOS_LIB_RUNTIME_LAUNCHES_REQUEST_H
#define KYBOS_LIB_RUNTIME_LAUNCHES_REQUEST_H

#include "kybos/Runtime/Offloader.h"

namespace kybos::detail {

/// Where work goes: `on`, else the device of its operands, else the current
/// queue.
class QueueChoice {
public:
  /// `work` is a name for messages, such as "the launch".
  QueueChoice(const Placement &on, std::string_view work)
      : queue(on.queue()), work(work) {}

  /// ValueError if the operand is on another device. Its name must stay valid.
  void add(std::string_view name, const Array &operand);
  /// For a tally or a bank. `remedy` ends the message.
  void add(std::string_view name, std::optional<Device> device,
           std::string_view remedy);
  Queue result() const;

private:
  std::optional<Queue> queue;
  std::string_view work;
  /// The operand that chose the queue, if one did.
  std::string_view decider;
};

/// Checks a call, converts its scalars and picks its queue.
LaunchRequest makeRequest(const Kernel &kernel, LaunchMode mode, Items items,
                          Arguments arguments, const Placement &on);

/// Checks the arrays that a caller gives for the results of a `map`.
void checkResults(const LaunchRequest &request, std::span<const Array> results);

/// Asks the providers. Throws NoCodeError.
std::shared_ptr<Executable> findExecutable(const LaunchRequest &request);

/// The same, but null unless it is the kernel's own, which every later launch
/// gets too if no other provider steps in.
std::shared_ptr<Executable> findLastingExecutable(const LaunchRequest &request);

/// As `addStandingOffloader`, for one of Kybos's own, which takes no fill.
void addOwnOffloader(std::string name, ProviderFactory factory);
/// Whether there is any other standing offloader.
bool hasOthersOffloaders();

/// The state that a launch draws from. A generator advances by 1.
GeneratorState takeState(const LaunchOptions &options);

/// As `Kernel::launch`. `commit` runs once nothing can be refused any more, and
/// may still change the items and the scalars.
Event launchAfterChecks(const Kernel &kernel, Items items, Arguments arguments,
                        const Placement &on,
                        const std::function<void(LaunchRequest &)> &commit);

/// Adds the items' results to `gathering.totals`, and waits.
void gather(const Kernel &kernel, Items items, Arguments arguments,
            const LaunchOptions &options, const Gathering &gathering);

/// Throws the LaunchError that a kernel's code has reported.
[[noreturn]] void raiseFailure(const Launch &launch,
                               std::span<const FailureSite> sites,
                               const abi::Failure &failure);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_LAUNCHES_REQUEST_H
