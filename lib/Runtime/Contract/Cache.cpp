#include "kybos/Runtime/Cache.h"

#include "Support/Text.h"
#include "kybos/Runtime/Error.h"
#include "kybos/Runtime/Files.h"
#include "kybos/Runtime/Sha256.h"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <filesystem>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace kybos {

static fs::path findFolder() {
  auto variable = [](const char *name) {
    return fs::path(detail::getEnvironment(name).value_or(""));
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
static bool isPrivate(const struct stat &status) {
  return status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
}

static bool openPrivately(const fs::path &folder) {
  struct stat status{};
  if (stat(folder.c_str(), &status) != 0) {
    std::error_code ignored;
    fs::create_directories((folder / "").parent_path().parent_path(), ignored);
    mkdir(folder.c_str(), S_IRWXU);
    if (stat(folder.c_str(), &status) != 0)
      return false;
  }
  if (isPrivate(status))
    return true;
  static std::atomic_flag warned;
  if (!warned.test_and_set())
    std::fprintf(stderr,
                 "kybos: not using the cache in %s, as other users can write "
                 "to it\n",
                 folder.c_str());
  return false;
}

/// Empty unless only this user can have written the file: its folder may once
/// have been open to others, or be swapped for one that is.
static std::vector<std::byte> readPrivately(const std::string &path) {
  std::unique_ptr<FILE, int (*)(FILE *)> file(std::fopen(path.c_str(), "re"),
                                              std::fclose);
  struct stat status{};
  if (!file || fstat(fileno(file.get()), &status) != 0 ||
      !S_ISREG(status.st_mode) || !isPrivate(status))
    return {};
  std::vector<std::byte> bytes(status.st_size);
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
  return bytes;
}

/// An entry ends with this, so that it is a miss under another's name.
static std::span<const std::byte> nameOf(std::string_view path) {
  return std::as_bytes(std::span(path.substr(path.rfind('/'))));
}

static uint64_t sizeLimit() {
  std::string text =
      detail::getEnvironment("KYBOS_CACHE_MEGABYTES").value_or("512");
  std::optional<uint32_t> megabytes = detail::parseCount(text);
  if (!megabytes)
    throw ValueError("KYBOS_CACHE_MEGABYTES must be a whole number, not '" +
                     text + "'");
  return uint64_t{*megabytes} << 20;
}

/// An entry, or what a writer that was killed has left of one. The folder may
/// hold the user's own files too.
static bool isOurs(const std::string &name) {
  constexpr size_t digits = 2 * sizeof(Digest);
  return name.find_first_not_of("0123456789abcdef") == digits &&
         name.substr(digits).starts_with(".kyb");
}

/// Removes the files that were used longest ago, until the rest fit.
static void trim(const fs::path &folder, uint64_t limit) {
  struct File {
    std::pair<time_t, long> used;
    uint64_t bytes;
    fs::path path;
  };
  std::vector<File> files;
  std::error_code error;
  for (fs::directory_iterator at(folder, error);
       !error && at != fs::directory_iterator(); at.increment(error))
    if (struct stat status{};
        isOurs(at->path().filename()) && stat(at->path().c_str(), &status) == 0)
      files.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                       static_cast<uint64_t>(status.st_size),
                       at->path()});
  std::ranges::sort(files, std::greater(), &File::used);
  uint64_t total = 0;
  for (const File &file : files) {
    total += file.bytes;
    if (total > limit)
      fs::remove(file.path, error);
  }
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
  std::vector<std::byte> bytes = readPrivately(path);
  std::span<const std::byte> name = nameOf(path);
  if (bytes.size() < name.size() ||
      !std::ranges::equal(std::span(bytes).last(name.size()), name))
    return std::nullopt;
  bytes.resize(bytes.size() - name.size());
  try {
    Artifact artifact = parseArtifact(bytes, path);
    // It is now the last entry that `trim` would remove.
    utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
    return artifact;
  } catch (const ArtifactError &) {
    return std::nullopt;
  }
}

void CacheEntry::store(const Artifact &artifact) const {
  if (path.empty())
    return;
  uint64_t limit = sizeLimit();
  std::vector<std::byte> bytes = serialize(artifact);
  std::ranges::copy(nameOf(path), std::back_inserter(bytes));
  try {
    writeFileAtomically(path, bytes, S_IRUSR | S_IWUSR);
  } catch (const FileError &) {
    // The next process compiles again.
    return;
  }
  // Listing a full folder takes as long as a compilation, so a process does it
  // at its first store and then for each sixteenth of the limit that it adds.
  static std::atomic<uint64_t> added{UINT64_MAX / 2};
  added += bytes.size();
  if (added > limit / 16) {
    added = 0;
    trim(fs::path(path).parent_path(), limit - limit / 16);
  }
}

} // namespace kybos
