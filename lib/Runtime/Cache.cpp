#include "kybos/Runtime/Cache.h"

#include "kybos/Runtime/Error.h"
#include "kybos/Runtime/Files.h"
#include "kybos/Runtime/Sha256.h"

#include <atomic>
#include <cstdio>
#include <filesystem>

#include <sys/stat.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace kybos {

static fs::path findFolder() {
  auto variable = [](const char *name) {
    const char *value = std::getenv(name);
    return fs::path(value ? value : "");
  };
  if (fs::path folder = variable("KYBOS_CACHE_DIR"); !folder.empty())
    return folder;
  if (fs::path caches = variable("XDG_CACHE_HOME"); caches.is_absolute())
    return caches / "kybos";
  if (fs::path home = variable("HOME"); !home.empty())
    return home / ".cache" / "kybos";
  return {};
}

/// Entries are native code, so whoever can write them can run anything as us.
static bool openPrivately(const fs::path &folder) {
  struct stat status{};
  if (stat(folder.c_str(), &status) != 0) {
    std::error_code ignored;
    fs::create_directories((folder / "").parent_path().parent_path(), ignored);
    mkdir(folder.c_str(), S_IRWXU);
    if (stat(folder.c_str(), &status) != 0)
      return false;
  }
  if (status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH)))
    return true;
  static std::atomic_flag warned;
  if (!warned.test_and_set())
    std::fprintf(stderr,
                 "kybos: not using the cache in %s, as other users can write "
                 "to it\n",
                 folder.c_str());
  return false;
}

CacheEntry::CacheEntry(std::initializer_list<std::string_view> key) {
  fs::path folder = findFolder();
  if (folder.empty() || !openPrivately(folder))
    return;
  Sha256 hash;
  for (std::string_view part : key)
    hash.update(std::to_string(part.size()) + ":").update(part);
  path = folder / (toHex(hash.digest()) + ".kyb");
}

std::optional<Artifact> CacheEntry::load() const {
  if (path.empty())
    return std::nullopt;
  try {
    return parseArtifact(readFile(path), path);
  } catch (const Error &) {
    return std::nullopt;
  }
}

void CacheEntry::store(const Artifact &artifact) const {
  if (path.empty())
    return;
  try {
    writeFileAtomically(path, serialize(artifact), S_IRUSR | S_IWUSR);
  } catch (const FileError &) {
    // The next process compiles again.
    return;
  }
}

} // namespace kybos
