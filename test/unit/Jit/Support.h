#ifndef KYBOS_TEST_UNIT_JIT_SUPPORT_H
#define KYBOS_TEST_UNIT_JIT_SUPPORT_H

#include "Runtime/Fakes.h"
#include "kybos/Jit/Jit.h"

#include <filesystem>

namespace kybos::test {

/// A kernel `scaled` that multiplies its item by the factor.
inline std::string scaledSource(int factor) {
  return "kybos.kernel @scaled(%item: i64) -> i64 {\n"
         "  %factor = arith.constant " +
         std::to_string(factor) +
         " : i64\n"
         "  %product = arith.muli %item, %factor : i64\n"
         "  kybos.return %product : i64\n}\n";
}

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

#endif // KYBOS_TEST_UNIT_JIT_SUPPORT_H
