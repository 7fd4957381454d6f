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
