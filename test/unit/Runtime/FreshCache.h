#ifndef KYBOS_TEST_UNIT_RUNTIME_FRESHCACHE_H
#define KYBOS_TEST_UNIT_RUNTIME_FRESHCACHE_H

#include "Runtime/Fakes.h"

#include <filesystem>

namespace kybos::test {

/// Points the cache at a folder that does not exist yet.
class FreshCache : public testing::Test {
protected:
  void SetUp() override {
    std::string pattern = testing::TempDir() + "kybos cache XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    root = pattern;
    folder = root / "nested" / "cache";
    setenv("KYBOS_CACHE_DIR", folder.c_str(), 1);
  }
  void TearDown() override { std::filesystem::remove_all(root); }

  std::vector<std::filesystem::path> entries() const {
    return {std::filesystem::directory_iterator(folder), {}};
  }

  std::filesystem::path root;
  std::filesystem::path folder;
};

} // namespace kybos::test

#endif // KYBOS_TEST_UNIT_RUNTIME_FRESHCACHE_H
