#include "kybos/Runtime/Cache.h"
#include "Support.h"

#include <csignal>
#include <fstream>
#include <sys/resource.h>

using namespace kybos;
using namespace kybos::test;
namespace fs = std::filesystem;

using Cache = FreshCache;

/// The compilations that a new program of this source needs for a right sum.
static uint64_t compilationsToRun(int factor, const Placement &on = {}) {
  uint64_t before = getJitStatistics().compilations;
  Kernel kernel = parseProgram(scaledSource(factor)).kernel("scaled");
  EXPECT_EQ(kernel.sum(100, {}, {.on = on})[0].toInteger(), 4950 * factor);
  return getJitStatistics().compilations - before;
}

TEST_F(Cache, IsKeyedOnTheSourceAndTheTarget) {
  EXPECT_EQ(compilationsToRun(3), 2U);
  EXPECT_EQ(compilationsToRun(3), 0U);
  EXPECT_EQ(compilationsToRun(4), 2U);
  Device device("native");
  Queue scalar(device, {.target = device.targets().back()});
  EXPECT_EQ(compilationsToRun(3, scalar), 1U);
  EXPECT_EQ(compilationsToRun(3, scalar), 0U);
}

TEST_F(Cache, IsPrivateAndDistrustsAFolderThatOthersCanWrite) {
  compilationsToRun(3);
  constexpr auto others = fs::perms::group_all | fs::perms::others_all;
  EXPECT_EQ(fs::status(folder).permissions() & others, fs::perms::none);
  for (const fs::path &entry : entries())
    EXPECT_EQ(fs::status(entry).permissions() & others, fs::perms::none);
  fs::permissions(folder, fs::perms::others_write, fs::perm_options::add);
  EXPECT_EQ(compilationsToRun(3), 2U);
}

TEST_F(Cache, ADamagedEntryIsAMissAndIsReplaced) {
  compilationsToRun(3);
  for (const fs::path &entry : entries())
    fs::resize_file(entry, fs::file_size(entry) / 2);
  EXPECT_EQ(compilationsToRun(3), 2U);
  for (const fs::path &entry : entries()) {
    std::vector<std::byte> bytes = readFile(entry);
    bytes[bytes.size() / 2] ^= std::byte{1};
    writeFileAtomically(entry, bytes);
  }
  EXPECT_EQ(compilationsToRun(3), 2U);
  EXPECT_EQ(compilationsToRun(3), 0U);
}

TEST_F(Cache, AFolderThatCannotBeMadeCostsOnlySpeed) {
  std::ofstream(root / "nested") << "a file";
  EXPECT_EQ(compilationsToRun(3), 2U);
  EXPECT_EQ(compilationsToRun(3), 2U);
}

TEST_F(Cache, AFullDiskCostsOnlySpeed) {
  rlimit before{}, none{};
  getrlimit(RLIMIT_FSIZE, &before);
  none.rlim_max = before.rlim_max;
  auto *handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &none);
  uint64_t compilations = compilationsToRun(3) + compilationsToRun(3);
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(compilations, 4U);
  EXPECT_THAT(entries(), testing::IsEmpty());
}

static Artifact artifactOf(size_t bytes, uint8_t filler) {
  return {{{{"k"}, {{"none", std::vector(bytes, std::byte{filler})}}}}};
}

TEST_F(Cache, WritersThatRaceAndAreKilledLeaveWholeEntries) {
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

TEST_F(Cache, DropsWhatWasUsedLongestAgoToStayInItsLimit) {
  CacheEntry({"first"}).store(artifactOf(40 << 20, 0));
  setenv("KYBOS_CACHE_MEGABYTES", "1", 1);
  std::ofstream(folder / "notes.kyb") << "the user's";
  // The first store is large enough to use up what was left of the allowance.
  CacheEntry({"large"}).store(artifactOf(40 << 20, 0));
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
