// Workers that run a launch's items for one caller: docs/executors.md.

#ifndef KYBOS_RUNTIME_EXECUTOR_H
#define KYBOS_RUNTIME_EXECUTOR_H

#include "kybos/Runtime/World.h"

namespace kybos {

/// All that a worker needs to run any of a launch's items.
struct Job {
  Program program;
  /// Everything but the program and the arrays, which may be large and are
  /// often the same in the next job.
  Bytes call;
  std::vector<Array> arrays;
};

/// A `World` that is made of one sends it every launch, and every pass over a
/// sample.
class Executor {
public:
  /// Takes what `runChunk` gave for a chunk. It returns the end of the items
  /// that are still needed, which falls when an item has failed.
  using Deliver =
      std::function<int64_t(Items chunk, std::span<const std::byte> outcome)>;

  virtual ~Executor() = default;

  /// Cuts the items into chunks in any way, and has each passed to `runChunk`.
  /// It delivers each needed item once, in any order, on the calling thread.
  virtual void run(const Job &job, Items items, const Deliver &deliver) = 0;
};

} // namespace kybos

#endif // KYBOS_RUNTIME_EXECUTOR_H
