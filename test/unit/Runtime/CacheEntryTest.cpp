#include "Runtime/FreshCache.h"
#include "kybos/Runtime/Cache.h"

#include <csignal>
#include <fstream>
#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/syscall.h>

using namespace kybos;
using namespace kybos::test;
namespace fs = std::filesystem;

using CacheEntries = FreshCache;

static Artifact artifactOf(size_t bytes, uint8_t filler) {
  return {{{{"k"}, {{"none", std::vector(bytes, std::byte{filler})}}}}};
}

TEST_F(CacheEntries, AreMissesAfterAnyCutOrFlip) {
  CacheEntry entry({"key"});
  entry.store(artifactOf(3, 1));
  fs::path file = entries().at(0);
  std::vector<std::byte> whole = readFile(file);
  auto loadsAs = [&](std::span<const std::byte> bytes) {
    writeFileAtomically(file, bytes, 0600);
    return entry.load();
  };
  for (size_t i = 0; i < whole.size(); ++i) {
    std::vector<std::byte> altered = whole;
    altered[i] ^= std::byte{1};
    EXPECT_FALSE(loadsAs(altered)) << i;
    EXPECT_FALSE(loadsAs(std::span(whole).first(i))) << i;
  }
  EXPECT_EQ(loadsAs(whole), artifactOf(3, 1));
}

TEST_F(CacheEntries, AreMissesUnderAnotherName) {
  CacheEntry({"first"}).store(artifactOf(3, 1));
  fs::rename(entries().at(0), root / "first");
  CacheEntry({"second"}).store(artifactOf(3, 2));
  fs::rename(root / "first", entries().at(0));
  EXPECT_FALSE(CacheEntry({"second"}).load());
}

TEST_F(CacheEntries, AreNotTrustedIfOthersCanWriteThem) {
  for (fs::perms open : {fs::perms::group_write, fs::perms::others_write}) {
    CacheEntry({"key"}).store({});
    for (const fs::path &path : {folder, entries().at(0)}) {
      EXPECT_TRUE(CacheEntry({"key"}).load());
      fs::permissions(path, open, fs::perm_options::add);
      EXPECT_FALSE(CacheEntry({"key"}).load()) << path;
      fs::permissions(path, open, fs::perm_options::remove);
    }
  }
}

TEST_F(CacheEntries, AreNotTrustedIfAnotherUserOwnsThem) {
  CacheEntry({"key"}).store({});
  for (const fs::path &path : {folder, entries().at(0)}) {
    EXPECT_TRUE(CacheEntry({"key"}).load());
    if (chown(path.c_str(), geteuid() + 1, -1) != 0)
      GTEST_SKIP() << "only root can give a file away";
    EXPECT_FALSE(CacheEntry({"key"}).load()) << path;
    ASSERT_EQ(chown(path.c_str(), geteuid(), -1), 0);
  }
}

/// Permissions then bind root too.
static bool dropCapabilities() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
  return syscall(SYS_capset, &header, none.data()) == 0;
}

TEST_F(CacheEntries, AreStillReadFromAReadOnlyFolder) {
  CacheEntry({"old"}).store({});
  fs::permissions(folder, fs::perms::owner_write, fs::perm_options::remove);
  EXPECT_TRUE(holdsInFork([] {
    bool isBound = dropCapabilities();
    CacheEntry({"new"}).store({});
    return isBound && CacheEntry({"old"}).load() && !CacheEntry({"new"}).load();
  }));
  fs::permissions(folder, fs::perms::owner_write, fs::perm_options::add);
}

TEST_F(CacheEntries, AreNotLeftInPartWhenTheDiskFills) {
  CacheEntry entry({"key"});
  entry.store(artifactOf(3, 1));
  EXPECT_TRUE(holdsInFork([&] {
    rlimit room{1000, 1000};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &room);
    entry.store(artifactOf(2000, 2));
    return entry.load() == artifactOf(3, 1);
  }));
  EXPECT_EQ(entries().size(), 1U);
}

TEST_F(CacheEntries, OutliveTheDeletionOfTheirFolder) {
  CacheEntry entry({"key"});
  fs::remove_all(root / "nested");
  entry.store({});
  EXPECT_FALSE(entry.load());
  CacheEntry({"key"}).store({});
  EXPECT_TRUE(entry.load());
}

TEST_F(CacheEntries, StayWholeWhenWritersRaceAndAreKilled) {
  std::vector<pid_t> writers;
  for (uint8_t writer = 0; writer < 8; ++writer) {
    writers.push_back(fork());
    while (writers.back() == 0)
      CacheEntry({"shared"}).store(artifactOf(1 << 16, writer));
  }
  CacheEntry entry({"shared"});
  while (!entry.load())
    std::this_thread::yield();
  for (pid_t writer : writers) {
    for (int read = 0; read < 20; ++read)
      EXPECT_TRUE(entry.load());
    kill(writer, SIGKILL);
    waitpid(writer, nullptr, 0);
  }
  EXPECT_TRUE(entry.load());
}

TEST_F(CacheEntries, ThatWereUsedLongestAgoMakeRoom) {
  CacheEntry({"first"}).store({});
  setenv("KYBOS_CACHE_MEGABYTES", "1", 1);
  std::ofstream(folder / "notes.kyb") << "the user's";
  // More than the whole limit.
  CacheEntry({"large"}).store(artifactOf(2 << 20, 0));
  CacheEntry favourite({"favourite"});
  favourite.store(artifactOf(1000, 0));
  for (int i = 0; i < 30; ++i) {
    // A file's time is only as fine as the kernel's tick.
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    CacheEntry({std::to_string(i)}).store(artifactOf(100000, 0));
    EXPECT_TRUE(favourite.load());
  }
  uintmax_t total = 0;
  for (const fs::path &entry : entries())
    total += fs::file_size(entry);
  EXPECT_LE(total, 1U << 20);
  EXPECT_FALSE(CacheEntry({"0"}).load());
  EXPECT_TRUE(CacheEntry({"29"}).load());
  EXPECT_TRUE(fs::exists(folder / "notes.kyb"));

  setenv("KYBOS_CACHE_MEGABYTES", "lots", 1);
  EXPECT_ERROR(favourite.store({}), ValueError, "KYBOS_CACHE_MEGABYTES");
  unsetenv("KYBOS_CACHE_MEGABYTES");
}
