// An offloader that changes a kernel's MLIR, and leaves the rest to the JIT.

#ifndef KYBOS_JIT_REWRITER_H
#define KYBOS_JIT_REWRITER_H

#include "kybos/Runtime/Offloader.h"

#include <map>
#include <mutex>
#include <tuple>

#pragma GCC visibility push(default)
namespace kybos {

/// It keeps each answer for as long as it lives, so give every scope the same
/// one.
class Rewriter : public Provider {
public:
  /// MLIR text that has a kernel of the same name and signature. The original
  /// is `request.kernel.program().source().text`. This is asked at a kernel's
  /// first launch for each target and engine, by each thread that finds no
  /// answer yet. The text is compiled for the engine of the launch.
  virtual std::variant<Decline, std::string>
  rewrite(const LaunchRequest &request) = 0;

  Offer offer(const LaunchRequest &request) final;

private:
  /// The program, the kernel's name and engine, and the queue's targets.
  using Key =
      std::tuple<uint64_t, std::string, Engine, std::vector<std::string>>;

  std::mutex mutex;
  std::map<Key, Offer> answers;
};

namespace detail {
/// Compiles as the JIT does, with its cache. It declines a queue for which
/// there is no target.
Offer compileRewritten(std::string text, const std::string &kernel,
                       const Queue &queue, Engine engine = Engine::Philox);
} // namespace detail

} // namespace kybos
#pragma GCC visibility pop

#endif // KYBOS_JIT_REWRITER_H
