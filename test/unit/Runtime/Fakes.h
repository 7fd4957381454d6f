// Kernels written in C++, which stand in for compiled ones.

#ifndef KYBOS_TEST_UNIT_RUNTIME_FAKES_H
#define KYBOS_TEST_UNIT_RUNTIME_FAKES_H

#include "kybos/Runtime.h"

#include <gmock/gmock.h>
#include <iostream>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

#define EXPECT_ERROR(statement, Kind, text)                                    \
  EXPECT_THAT([&] { statement; },                                              \
              testing::ThrowsMessage<Kind>(testing::HasSubstr(text)))

namespace kybos::test {

using Frame = abi::NativeFrame;
using Body = std::function<void(Frame &, int64_t item)>;

struct FakeProvider : Provider {
  using Answer = std::function<Offer(const LaunchRequest &)>;
  explicit FakeProvider(Answer answer) : answer(std::move(answer)) {}
  std::string name() const override { return "fake"; }
  Offer offer(const LaunchRequest &request) override { return answer(request); }
  Answer answer;
};

inline std::shared_ptr<Executable> executableOf(Body body) {
  return makeNativeExecutable(
      [body = std::move(body)](Frame *frame) {
        for (int64_t item = frame->first;
             item < frame->first + frame->count && item < *frame->stopAt &&
             frame->failure.item == abi::noFailure;
             ++item)
          body(*frame, item);
      },
      {{{"walk.py", 14, 12}, FailureKind::Index, "index {} is bad"}});
}

inline Kernel kernelOf(Signature signature, std::vector<Code> codes = {}) {
  return Program({{{std::move(signature), std::move(codes)}}}).kernels()[0];
}

/// A kernel that a standing offloader of its own serves.
inline Kernel fake(Signature signature, Body body) {
  Kernel kernel = kernelOf(std::move(signature));
  auto provider = std::make_shared<FakeProvider>(
      [kernel, executable = executableOf(std::move(body))](
          const LaunchRequest &request) -> Offer {
        if (request.kernel == kernel)
          return executable;
        return Decline{"not mine"};
      });
  addStandingOffloader(std::to_string(kernel.program().id()),
                       [provider](const Queue &) { return provider; });
  return kernel;
}

/// An element of the result whose slots start at `slot`.
template <typename T>
T &element(const Frame &frame, size_t slot, uint64_t index) {
  return reinterpret_cast<T *>(
      frame.slots[slot])[frame.slots[slot + 1] + index];
}

inline Parameter vectorOf(std::string name, bool isWritten) {
  return {std::move(name), DType::I64, true, {dynamicExtent}, isWritten};
}

/// Returns each item's number.
inline Kernel iota() {
  return fake({.name = "iota", .results = {{DType::I64}}},
              [](Frame &frame, int64_t item) {
                element<int64_t>(frame, 0, item) = item;
              });
}

/// Adds 1 to each element of a vector.
inline Kernel increment() {
  return fake({.name = "increment", .parameters = {vectorOf("values", true)}},
              [](Frame &frame, int64_t item) {
                ++element<int64_t>(frame, 0, item * frame.slots[3]);
              });
}

inline Queue queueWith(unsigned threads) {
  return Queue(Device("native"), {.threads = threads});
}

/// GoogleTest itself prints nothing in a death test. Says if there were any.
inline bool printFailures() {
  const testing::TestResult &result =
      *testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int i = 0; i < result.total_part_count(); ++i)
    std::cerr << result.GetTestPartResult(i);
  return result.Failed();
}

/// Runs `check` in a new process, which has not yet read the environment.
inline void
inFreshProcess(std::initializer_list<std::array<const char *, 2>> variables,
               const std::function<void()> &check) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  auto run = [&] {
    for (auto [name, value] : variables)
      setenv(name, value, 1);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    check();
    _exit(printFailures());
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

/// Whether `check` holds in a forked child. One that hangs is ended.
inline bool holdsInFork(const std::function<bool()> &check) {
  pid_t child = fork();
  if (child == 0) {
    alarm(30);
    _exit(![&]() noexcept { return check(); }());
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

} // namespace kybos::test

#endif // KYBOS_TEST_UNIT_RUNTIME_FAKES_H
