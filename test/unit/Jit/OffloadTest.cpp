// A host program's parallel work is a launch like any other.

#include "Support.h"

#include "kybos/Runtime/HostProgram.h"

#include <sstream>

using namespace kybos;
using namespace kybos::test;

using Offload = FreshCache;

static constexpr const char *source = R"(
func.func @main() {
  %two = arith.constant 2 : i32
  %empty = tensor.empty() : tensor<2x3xi32>
  %twos = linalg.fill ins(%two : i32) outs(%empty : tensor<2x3xi32>) -> tensor<2x3xi32>
  %zeros = arith.constant dense<0> : tensor<2xi32>
  %sums = linalg.reduce { arith.addi } ins(%twos : tensor<2x3xi32>)
      outs(%zeros : tensor<2xi32>) dimensions = [1]
  %c0 = index.constant 0
  %c1 = index.constant 1
  %c2 = index.constant 2
  %product = scf.parallel (%i) = (%c0) to (%c2) step (%c1) init (%two) -> i32 {
    %sum = tensor.extract %sums[%i] : tensor<2xi32>
    scf.reduce(%sum : i32) {
    ^bb0(%a: i32, %b: i32):
      %c = arith.muli %a, %b : i32
      scf.reduce.return %c : i32
    }
  }
  kybos.print "{}" (%product : i32)
  return
}
)";

TEST_F(Offload, AnOffloaderSeesEachOpOnTheActiveQueue) {
  Queue queue{Device("native")};
  std::vector<std::string> seen;
  auto provider =
      std::make_shared<FakeProvider>([&](const LaunchRequest &request) {
        EXPECT_TRUE(request.queue == queue);
        seen.push_back(request.kernel.name() + " " +
                       std::to_string(request.items.count));
        return Decline{};
      });
  HookFactory hook = [&](const Queue &) { return makeOffloader(provider); };
  Scope scope(queue, {&hook, 1});
  std::ostringstream output;
  runMain(parseProgram(source), {}, output);
  EXPECT_EQ(output.str(), "72\n");
  EXPECT_THAT(seen,
              testing::ElementsAre("linalg.fill.1 6", "memref.copy.2 2",
                                   "linalg.reduce.3 2", "scf.parallel.4 2",
                                   "scf.parallel.4.total 1"));
}
