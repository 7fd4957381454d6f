// Runs each test in a process of its own: a backend opens once, and a lost
// device stays lost. With a filter, it runs the matching tests in this process.

#include <gtest/gtest.h>
#include <sys/wait.h>

namespace {
/// Skips and failures, with no summary of each process's one test.
struct QuietPrinter : testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult &result) override {
    if (!result.passed())
      std::cout << result << std::endl;
  }
};
} // namespace

static bool passesAlone(const std::string &name) {
  std::cout.flush();
  pid_t child = fork();
  if (child == 0) {
    auto &listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new QuietPrinter);
    GTEST_FLAG_SET(filter, name);
    std::exit(RUN_ALL_TESTS());
  }
  int status = -1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

int main(int argc, char **argv) {
  testing::InitGoogleTest(&argc, argv);
  if (GTEST_FLAG_GET(filter) != "*" || GTEST_FLAG_GET(list_tests))
    return RUN_ALL_TESTS();
  const testing::UnitTest &all = *testing::UnitTest::GetInstance();
  int failures = 0;
  for (int i = 0; i < all.total_test_suite_count(); ++i)
    for (int j = 0; j < all.GetTestSuite(i)->total_test_count(); ++j) {
      const testing::TestInfo &test = *all.GetTestSuite(i)->GetTestInfo(j);
      std::string name =
          test.test_suite_name() + std::string(".") + test.name();
      if (!passesAlone(name)) {
        std::cout << "[  FAILED  ] " << name << "\n";
        ++failures;
      }
    }
  std::cout << all.total_test_count() << " tests, " << failures << " failed\n";
  return failures != 0;
}
