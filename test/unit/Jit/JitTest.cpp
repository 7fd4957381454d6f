#include "Support.h"

#include "kybos/Runtime/HostProgram.h"

#include <cfenv>
#include <fstream>
#include <sstream>
#include <sys/socket.h>

using namespace kybos;
using namespace kybos::test;
using testing::ElementsAre;

using Jit = FreshCache;

TEST_F(Jit, ASecondOffloaderTakesOneLaunchAndDeclinesAnother) {
  Kernel kernel = parseProgram(scaledSource(2)).kernel("scaled");
  auto other = std::make_shared<const Code>(compileFunction(
      {"other", scaledSource(7)}, "scaled", getCurrentQueue().targets()[0]));
  auto provider =
      std::make_shared<FakeProvider>([&](const LaunchRequest &request) {
        return request.items.count == 3 ? Offer(other) : Decline{"not three"};
      });
  HookFactory hook = [&](const Queue &) { return makeOffloader(provider); };
  auto run = [&](int64_t items) {
    return kernel.map(items)[0].toVector<int64_t>();
  };
  {
    Scope scope("native", {&hook, 1});
    EXPECT_THAT(run(3), ElementsAre(0, 7, 14));
    EXPECT_THAT(run(2), ElementsAre(0, 2));
  }
  EXPECT_THAT(run(3), ElementsAre(0, 2, 4));
}

TEST_F(Jit, SaysWhyNothingCanRunALaunch) {
  Source source{"scaled", scaledSource(2)};
  parseProgram(source.text);
  Program program(compile(source, {"vulkan-spirv"}));
  EXPECT_ERROR(program.kernel("scaled").map(1), NoCodeError,
               "the program has code for vulkan-spirv, but the queue runs");
  EXPECT_ERROR(program.kernel("scaled").map(1), NoCodeError,
               "the JIT: the program has no source");
  EXPECT_ERROR(program.kernel("absent"), ValueError, "; it has scaled");
  EXPECT_EQ(program.kernels().size(), 1U);
}

TEST_F(Jit, AFailedCompileLeavesTheNextAlone) {
  EXPECT_ERROR(parseProgram("kybos.kernel @k() {", "bad.mlir"), CompileError,
               "bad.mlir:1:");
  Kernel kernel = parseProgram(scaledSource(2)).kernel("scaled");
  EXPECT_EQ(kernel.sum(4)[0].toInteger(), 12);
}

TEST_F(Jit, AHostProgramSaysWhichRankItMissesAndWhere) {
  Program program = parseProgram(R"(
    kybos.kernel @item(%item: i64) -> i64 {
      kybos.return %item : i64
    }
    func.func @main() {
      %n = arith.constant 4 : i64
      %sum = kybos.sum @item items %n -> i64
      kybos.print "{}" (%sum : i64)
      return
    })",
                                 "ranks.mlir");
  std::array<int, 2> ends{};
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
  // It takes rank 0's generator, as a host program does first, and then ends.
  std::jthread other([&] { World(1, {ends[1]}).broadcast(Bytes()); });
  std::ostringstream output;
  try {
    runMain(program, {}, output, World(0, {ends[0]}));
    ADD_FAILURE() << "the sum ran without rank 1";
  } catch (const CollectiveError &error) {
    EXPECT_EQ(error.absentRank(), 1);
    EXPECT_THAT(error.what(), testing::StartsWith("ranks.mlir:7:"));
  }
}

TEST_F(Jit, ThreadsCompileAtOnce) {
  std::vector<std::jthread> threads;
  for (int factor = 0; factor < 6; ++factor)
    threads.emplace_back([factor] {
      Kernel kernel = parseProgram(scaledSource(factor / 2)).kernel("scaled");
      EXPECT_EQ(kernel.sum(4)[0].toInteger(), 6 * (factor / 2));
    });
}

/// The host's libm differs from the library in the last bit of some of these.
TEST_F(Jit, ConstantsFoldToTheBitsOfRunTimeInAnyRoundingMode) {
  std::vector<double> arguments;
  std::string source =
      "func.func private @f(%x: f64) -> f64 {\n"
      "  %e = math.exp %x : f64\n  %l = math.log10 %e : f64\n"
      "  %t = math.tan %l : f64\n  %r = math.erf %t : f64\n"
      "  return %r : f64\n}\n"
      "kybos.kernel @late(%item: i64, %x: f64) -> f64 {\n"
      "  %y = func.call @f(%x) : (f64) -> f64\n  kybos.return %y : f64\n}\n";
  for (int i = 0; i < 16; ++i) {
    arguments.push_back(0.125 * i + 0.0625);
    source += "kybos.kernel @early" + std::to_string(i) +
              "(%item: i64) -> f64 {\n  %x = arith.constant " +
              std::to_string(arguments.back()) +
              " : f64\n  %y = func.call @f(%x) : (f64) -> f64\n"
              "  kybos.return %y : f64\n}\n";
  }
  Program program = parseProgram(source);
  for (size_t i = 0; i < arguments.size(); ++i) {
    Scalar late = program.kernel("late").map(1, {arguments[i]})[0].get({0});
    std::fesetround(FE_UPWARD);
    Scalar early =
        program.kernel("early" + std::to_string(i)).map(1)[0].get({0});
    std::fesetround(FE_TONEAREST);
    EXPECT_EQ(early.bits(), late.bits()) << "at " << arguments[i];
  }
}

TEST_F(Jit, CancellingEndsAnEndlessLoop) {
  Kernel kernel = parseProgram(R"(
    kybos.kernel @endless(%item: i64, %more: i1) {
      %last = scf.while (%x = %item) : (i64) -> i64 {
        scf.condition(%more) %x : i64
      } do {
      ^bb0(%x: i64):
        %square = arith.muli %x, %x : i64
        scf.yield %square : i64
      }
      kybos.check %more, "the loop has ended at {}" (%last)
      kybos.return
    })")
                      .kernel("endless");
  Event work = kernel.launch(1000, {true});
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  EXPECT_FALSE(work.isDone());
  work.cancel();
  EXPECT_THROW(work.wait(), CancelledError);
  EXPECT_ERROR(kernel.launch(1, {false}).wait(), LaunchError, "has ended");
}

/// The most that this process has had resident, in kilobytes.
static int64_t peakResident() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:")
    continue;
  int64_t kilobytes = 0;
  status >> kilobytes;
  return kilobytes;
}

TEST_F(Jit, ASumOfTenBillionItemsStaysUnder200Megabytes) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  auto sum = [] {
    constexpr int64_t count = 10'000'000'000;
    Kernel kernel = parseProgram(R"(
      kybos.kernel @low(%item: i64) -> f32 {
        %byte = arith.trunci %item : i64 to i8
        %x = arith.uitofp %byte : i8 to f32
        kybos.return %x : f32
      })")
                        .kernel("low");
    bool isRight = kernel.sum(count)[0].toDouble() == 127.5 * count;
    std::cerr << "peak " << peakResident() << " kB";
    _exit(isRight && peakResident() > 0 && peakResident() < 200'000 ? 0 : 1);
  };
  // In a process of its own, as other tests raise the peak.
  EXPECT_EXIT(sum(), testing::ExitedWithCode(0), "");
}
