#include "Runtime/Fakes.h"

using namespace kybos;
using namespace kybos::test;

namespace {

/// Logs "+a" and "-a", and throws at the entry named by `failAt`.
struct LoggingHook : Hook {
  LoggingHook(std::string &log, char name, std::string failAt)
      : log(log), name(name), failAt(std::move(failAt)) {}
  void enter() override { note({'+', name}); }
  void exit(const std::exception_ptr &) override { note({'-', name}); }
  void note(const std::string &entry) {
    log += entry;
    if (entry == failAt)
      throw std::logic_error(entry);
  }
  std::string &log;
  char name;
  std::string failAt;
};

} // namespace

TEST(Scope, HooksUnwindWhateverIsThrown) {
  for (auto [failAt, expected] :
       {std::pair{"+b", "+a+b-a"}, {"-b", "+a+b+c-c-b-a"}}) {
    Scope outer("cpu");
    ScopeStack before = getScopeStack();
    std::string log;
    auto hook = [&log, failAt = failAt](char name) -> HookFactory {
      return [&log, name, failAt](const Queue &) {
        return std::make_unique<LoggingHook>(log, name, failAt);
      };
    };
    HookRegistration first(hook('a')), second(hook('b')), third(hook('c'));
    EXPECT_THROW(Scope(queueWith(1)).exit(), std::logic_error);
    EXPECT_EQ(log, expected);
    EXPECT_EQ(getScopeStack(), before);
  }
  EXPECT_TRUE(getNestedContextFactories().empty());
}

TEST(Scope, SettingTheHooksReplacesThemAll) {
  std::string log;
  auto hook = [&log](char name) -> HookFactory {
    return [&log, name](const Queue &) {
      return std::make_unique<LoggingHook>(log, name, "");
    };
  };
  HookRegistration replaced(hook('a'));
  setNestedContextFactories({hook('b'), hook('c')});
  EXPECT_EQ(getNestedContextFactories().size(), 2U);
  Scope("cpu").exit();
  setNestedContextFactories({});
  Scope("cpu").exit();
  EXPECT_EQ(log, "+b+c-c-b");
}

TEST(Scope, StacksArePerThreadAndCanBeSwapped) {
  Queue global = queueWith(1);
  setGlobalQueue(global);
  Scope outer(queueWith(2));
  Queue inner = enterScope(queueWith(3));
  EXPECT_EQ(getNumActivatedQueues(), 2U);
  EXPECT_ERROR(outer.exit(), Error, "innermost");
  std::thread([&, stack = getScopeStack()] {
    EXPECT_EQ(getCurrentQueue(), global);
    setScopeStack(stack);
    EXPECT_EQ(getCurrentQueue(), inner);
  }).join();
  exitScope();
  outer.exit();
  EXPECT_ERROR(exitScope(), Error, "no device scope");
  setGlobalQueue("native");
}

TEST(Scope, AnOffloaderTakesOneLaunchAndDeclinesAnother) {
  Kernel kernel = iota();
  auto provider =
      std::make_shared<FakeProvider>([](const LaunchRequest &request) -> Offer {
        if (request.items.count != 3)
          return Decline{"only three items"};
        return executableOf([](Frame &frame, int64_t item) {
          element<int64_t>(frame, 0, item) = 100;
        });
      });
  HookRegistration offloader(
      [&](const Queue &) { return makeOffloader(provider); });
  Scope scope("cpu");
  EXPECT_EQ(kernel.sum(3)[0].str(), "300");
  EXPECT_EQ(kernel.sum(4)[0].str(), "6");
  EXPECT_EQ(kernel.sum(3, {}, {.on = queueWith(1)})[0].str(), "3");
  EXPECT_ERROR(kernelOf({}).launch(1), NoCodeError, "fake: only three items");
  scope.exit();
  EXPECT_EQ(kernel.sum(3)[0].str(), "3");
}

TEST(Scope, ARefresherSuppliesTheStack) {
  static ScopeStack ofCoroutine;
  Scope scope(queueWith(3));
  ofCoroutine = getScopeStack();
  setScopeRefresher([] { setScopeStack(ofCoroutine); });
  std::thread([&] { EXPECT_EQ(getCurrentQueue(), scope.queue()); }).join();
  setScopeRefresher(nullptr);
}
