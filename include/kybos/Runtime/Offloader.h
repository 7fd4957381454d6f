// How a launch finds its code.

#ifndef KYBOS_RUNTIME_OFFLOADER_H
#define KYBOS_RUNTIME_OFFLOADER_H

#include "kybos/Runtime/Driver.h"
#include "kybos/Runtime/Kernel.h"
#include "kybos/Runtime/KernelAbi.h"

namespace kybos {

namespace detail {
struct Gathering;
class Staging;
} // namespace detail

/// `Sample` is one pass over a sample's items. Its results must be delivered.
enum class LaunchMode : uint8_t { Launch, Map, Sum, Mean, Sample };
/// "launch", "map", "sum", "mean" or "sample".
std::string_view toString(LaunchMode mode);

/// A checked call: each scalar has its parameter's type.
struct LaunchRequest {
  Kernel kernel;
  Queue queue;
  LaunchMode mode;
  Items items;
  Arguments arguments;
  /// Where the results go in the mode `Sample`.
  const detail::Gathering *gathering = nullptr;
  /// The generator's, or 0. A mean keeps a sum for each.
  uint32_t replicates = 0;
};

/// A request about to run. The queue's device can address all its arrays.
struct Launch : LaunchRequest {
  /// If the kernel takes an rng, item i draws from {seed, stream + i}.
  Stream rng;
  /// What to fill, by mode. Row 0 of a result belongs to the first item.
  std::vector<Array> results;
  std::span<ExactSum> sums;
  std::span<Estimate> means;
  LaunchControl *control = nullptr;
  /// Null unless the kernel has a tally or a bank, or prints.
  std::shared_ptr<detail::Staging> staging;

  /// The slots of KernelAbi.h. In a sum or mean, the results' slots are zero.
  /// So are those of a journal and of a tally's window.
  std::vector<uint64_t> slots() const;

  /// Stores or adds up one result of some items, whichever the mode asks for.
  /// `rows` is contiguous host memory of the result's type. Deliver each item
  /// once, from one thread at a time.
  void deliver(size_t result, Items part, const void *rows) const;
};

struct Decline {
  /// For the message that says why nothing can run a launch, which leaves out
  /// a provider that gives none.
  std::string reason;
};

/// Code stays loaded while its provider keeps the pointer, so hand out the
/// same one each time.
using Offer = std::variant<Decline, std::shared_ptr<const Code>,
                           std::shared_ptr<Executable>>;

class Provider {
public:
  virtual ~Provider() = default;
  /// For the message that says why nothing can run a launch.
  virtual std::string name() const = 0;
  /// Whether what it offers draws as this engine does. A launch passes over a
  /// provider that does not.
  virtual bool supports(Engine engine) const {
    return engine == Engine::Philox;
  }
  /// Called on the launching thread. What it throws leaves the call.
  virtual Offer offer(const LaunchRequest &request) = 0;
};

/// Makes a queue's provider when a launch first needs it. Null means that the
/// offloader has no target for the queue.
using ProviderFactory = std::function<std::shared_ptr<Provider>(const Queue &)>;

/// A launch asks, in order: the providers of the scopes on its queue, innermost
/// first; the standing offloaders, latest first; the program's own code; and
/// the outermost offloader. A name that is in use replaces its offloader.
void addStandingOffloader(std::string name, ProviderFactory factory);
/// The kernel keeps the Code that this offloader gives, so it is asked once for
/// each kernel, device and best target.
void setOutermostOffloader(std::string name, ProviderFactory factory);
/// Removes either kind, and says whether there was one.
bool removeStandingOffloader(std::string_view name);

} // namespace kybos

#endif // KYBOS_RUNTIME_OFFLOADER_H
