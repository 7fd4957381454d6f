// Offloaders that compile, and the check of what they offer.

#include "kybos/Jit/Rewriter.h"

#include "Support.h"

using namespace kybos;
using namespace kybos::test;
using testing::ElementsAre;

namespace {

using Rewriting = FreshCache;

struct Replacer : Rewriter {
  explicit Replacer(std::variant<Decline, std::string> answer)
      : answer(std::move(answer)) {}
  std::string name() const override { return "replacer"; }
  std::variant<Decline, std::string> rewrite(const LaunchRequest &) override {
    ++calls;
    return answer;
  }
  std::variant<Decline, std::string> answer;
  int calls = 0;
};

std::vector<int64_t> mapWith(const std::shared_ptr<Provider> &provider,
                             const Kernel &kernel, Arguments arguments = {}) {
  HookRegistration hook([&](const Queue &) { return makeOffloader(provider); });
  Scope scope("native");
  return kernel.map(3, std::move(arguments))[0].toVector<int64_t>();
}

std::shared_ptr<Provider> offering(const Code &code) {
  return std::make_shared<FakeProvider>(
      [kept = std::make_shared<const Code>(code)](const LaunchRequest &) {
        return kept;
      });
}

std::string nativeTarget() { return getCurrentQueue().targets().front(); }

/// A kernel `k` that gives its item.
std::string withParameters(const std::string &parameters,
                           const std::string &body = "") {
  return "kybos.kernel @k(%item: i64" + parameters + ") -> i64 {\n" + body +
         "\nkybos.return %item : i64 }";
}

Code compileK(const std::string &text) {
  return compileFunction({"offered", text}, "k", nativeTarget());
}

} // namespace

TEST_F(Rewriting, AsksOnceForEachKernelAndUsesTheCache) {
  Kernel kernel = parseProgram(scaledSource(2)).kernel("scaled");
  auto replacer = std::make_shared<Replacer>(scaledSource(5));
  EXPECT_THAT(mapWith(replacer, kernel), ElementsAre(0, 5, 10));
  EXPECT_THAT(mapWith(replacer, kernel), ElementsAre(0, 5, 10));
  EXPECT_EQ(replacer->calls, 1);
  EXPECT_THAT(kernel.map(3)[0].toVector<int64_t>(), ElementsAre(0, 2, 4));

  Kernel other = parseProgram(scaledSource(3)).kernel("scaled");
  uint64_t compilations = getJitStatistics().compilations;
  EXPECT_THAT(mapWith(replacer, other), ElementsAre(0, 5, 10));
  EXPECT_EQ(replacer->calls, 2);
  EXPECT_EQ(getJitStatistics().compilations, compilations);
}

TEST_F(Rewriting, DeclinesAndFails) {
  Kernel kernel = parseProgram(scaledSource(2)).kernel("scaled");
  EXPECT_THAT(mapWith(std::make_shared<Replacer>(Decline{}), kernel),
              ElementsAre(0, 2, 4));
  EXPECT_ERROR(mapWith(std::make_shared<Replacer>("nonsense"), kernel),
               CompileError, "<rewritten scaled>:1:");
  EXPECT_ERROR(mapWith(std::make_shared<Replacer>(withParameters("")), kernel),
               ValueError, "has no kernel @scaled");
  EXPECT_ERROR(
      mapWith(std::make_shared<Replacer>(""), kernelOf(kernel.signature())),
      NoCodeError, "replacer: the program has no source to rewrite");
}

TEST_F(Rewriting, RefusesCodeThatDoesNotFit) {
  std::string own = ", %x: i64, %a: memref<?xi64>";
  Kernel kernel = parseProgram(withParameters(own)).kernel("k");
  Arguments arguments{int64_t(10), Array::zeros({4}, DType::I64)};
  std::string head = "kybos.kernel @k(%item: i64" + own + ") -> ";
  std::vector<std::pair<std::string, std::string>> cases{
      {withParameters(", %a: memref<?xi64>"),
       "the number of parameters is 1 in the code and 2 in the kernel"},
      {withParameters(", %r: !kybos.rng" + own), "only the code takes an rng"},
      {withParameters(", %x: f64, %a: memref<?xi64>"),
       "parameter `x` is f64 in the code and i64 in the kernel"},
      {withParameters(", %x: memref<i64>, %a: memref<?xi64>"),
       "parameter `x` is an array of i64 of rank 0 in the code"},
      {withParameters(", %x: i64, %a: memref<?x?xi64>"),
       "parameter `a` is an array of i64 of rank 2 in the code"},
      {withParameters(", %x: i64, %a: memref<9xi64>"),
       "the code needs size 9 on axis 0 of parameter `a`, which has size 4"},
      {withParameters(own, "%i = arith.index_cast %item : i64 to index\n"
                           "memref.store %x, %a[%i] : memref<?xi64>"),
       "the code writes parameter `a`, which the kernel only reads"},
      {head + "(i64, i64) { kybos.return %x, %x : i64, i64 }",
       "the number of results is 2 in the code and 1 in the kernel"},
      {head + "i1 { %t = arith.constant true\n kybos.return %t : i1 }",
       "result 0 is bool in the code and i64 in the kernel"},
      {head + "memref<2xi64> { %row = memref.alloca() : memref<2xi64>\n"
              "kybos.return %row : memref<2xi64> }",
       "result 0 is a row of 2 i64 in the code"}};
  for (const auto &[text, misfit] : cases) {
    auto provider = offering(compileK(text));
    EXPECT_ERROR(mapWith(provider, kernel, arguments), NoCodeError,
                 "fake offered code that does not fit kernel `k`: " + misfit);
  }
}

TEST_F(Rewriting, ChecksFixedSizesAtEveryLaunch) {
  Kernel kernel =
      parseProgram(withParameters(", %x: i64, %a: memref<?xi64>")).kernel("k");
  auto provider = offering(compileK(
      withParameters(", %other: i64 {kybos.unsigned}, %a: memref<4xi64>")));
  EXPECT_THAT(mapWith(provider, kernel, {1, Array::zeros({4}, DType::I64)}),
              ElementsAre(0, 1, 2));
  EXPECT_ERROR(mapWith(provider, kernel, {1, Array::zeros({3}, DType::I64)}),
               NoCodeError, "which has size 3");
}

TEST_F(Rewriting, ChecksCodeFromEverySource) {
  Kernel kernel = parseProgram(withParameters(", %x: i64")).kernel("k");
  std::string text = withParameters("");
  Artifact compiled = compile({"offered", text}, {nativeTarget()});
  Artifact stored = parseArtifact(serialize(compiled), "stored");
  for (const Artifact &artifact : {compiled, stored}) {
    const Code &code = artifact.kernels.at(0).codes.at(0);
    EXPECT_ERROR(mapWith(offering(code), kernel, {1}), NoCodeError,
                 "the number of parameters is 0");
    EXPECT_ERROR(kernelOf(kernel.signature(), {code}).map(3, {1}), NoCodeError,
                 "the program has code that does not fit kernel `k`");
  }
  // The second of these comes from the cache.
  for (int time = 0; time < 2; ++time)
    EXPECT_ERROR(mapWith(std::make_shared<Replacer>(text), kernel, {1}),
                 NoCodeError, "replacer offered code that does not fit");
}

TEST_F(Rewriting, TrustsHandMadeCode) {
  Code compiled =
      compileFunction({"offered", scaledSource(7)}, "scaled", nativeTarget());
  Kernel kernel = parseProgram(scaledSource(2)).kernel("scaled");
  EXPECT_THAT(
      mapWith(offering({compiled.target, compiled.image, compiled.entryOffset}),
              kernel),
      ElementsAre(0, 7, 14));
}
