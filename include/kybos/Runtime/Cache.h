// Compiled code, kept on disk between processes.

#ifndef KYBOS_RUNTIME_CACHE_H
#define KYBOS_RUNTIME_CACHE_H

#include "kybos/Runtime/Artifact.h"

#include <initializer_list>

namespace kybos {

/// One artifact in the cache. Whatever goes wrong with the folder or the file
/// costs only speed.
class CacheEntry {
public:
  /// The parts are everything that the artifact depends on.
  explicit CacheEntry(std::initializer_list<std::string_view> key);

  /// Nothing if the entry is missing or damaged.
  std::optional<Artifact> load() const;
  void store(const Artifact &artifact) const;

private:
  /// Empty if there is no folder to trust.
  std::string path;
};

} // namespace kybos

#endif // KYBOS_RUNTIME_CACHE_H
