// The PTX of every example and of the conformance suite.

#include "Tools.h"
#include "kybos/Compiler/Compiler.h"
#include "kybos/Conformance/Suite.h"

#include <gmock/gmock.h>
#include <sstream>

using namespace kybos;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

namespace {

/// The instructions whose result a device or ptxas is free to choose.
std::set<std::string> findInexact(const std::string &ptx) {
  std::set<std::string> found;
  std::istringstream words(ptx);
  for (std::string word; words >> word;) {
    auto has = [&](const char *part) {
      return word.find(part) != std::string::npos;
    };
    std::string name = word.substr(0, word.find('.'));
    bool isFloat = word.ends_with(".f32") || word.ends_with(".f64");
    // Without a rounding modifier, ptxas may fuse an instruction.
    bool mayFuse =
        (name == "add" || name == "sub" || name == "mul") && !has(".rn.");
    bool isFused = name == "fma" || name == "mad";
    if (has(".approx") || has(".ftz") || has(".full") || name == "call" ||
        (isFloat && (mayFuse || isFused || name == "atom" || name == "red")))
      found.insert(word);
  }
  return found;
}

std::string textOf(const Code &code) {
  return {reinterpret_cast<const char *>(code.image.data()), code.image.size()};
}

/// The suite has every math function and distribution.
std::vector<CompiledFunction> compileEverything() {
  std::vector<Source> sources{{"<conformance>", conformance::suiteSource()}};
  for (const auto &file : std::filesystem::directory_iterator(KYBOS_EXAMPLES))
    if (file.path().extension() == ".mlir")
      sources.push_back({file.path(), readText(file.path())});
  EXPECT_GT(sources.size(), 1U);
  std::vector<CompiledFunction> kernels;
  for (const Source &source : sources)
    for (CompiledFunction &kernel : compile(source, {"cuda-ptx"}).kernels)
      if (!kernel.codes.empty())
        kernels.push_back(std::move(kernel));
  return kernels;
}

std::string ptxOf(const std::string &attributes) {
  Source source{"line.mlir", R"(
    kybos.kernel @line(%item: i64, %a: f32, %x: f32, %y: f64) -> (f32, f32, f32, f64))" +
                                 attributes + R"( {
      %product = arith.mulf %a, %x : f32
      %sum = arith.addf %product, %a : f32
      %quotient = arith.divf %a, %x : f32
      %root = math.sqrt %x : f32
      %wideRoot = math.sqrt %y : f64
      %ratio = arith.divf %wideRoot, %y : f64
      %square = arith.mulf %ratio, %ratio : f64
      kybos.return %sum, %quotient, %root, %square : f32, f32, f32, f64
    })"};
  std::map<std::string, std::string> stages =
      listStages(source, "line", "cuda-ptx");
  EXPECT_THAT(stages["llvm"],
              HasSubstr("define ptx_kernel void @kybos_kernel"));
  EXPECT_EQ(stages["ptx"], textOf(compileFunction(source, "line", "cuda-ptx")));
  return stages["ptx"];
}

TEST(PtxTest, TheHardwareRoundsDivisionAndRootsCorrectly) {
  std::string ptx = ptxOf("");
  for (const char *instruction : {"mul.rn.f32", "add.rn.f32", "div.rn.f32",
                                  "sqrt.rn.f32", "div.rn.f64", "sqrt.rn.f64"})
    EXPECT_THAT(ptx, HasSubstr(instruction));
  EXPECT_THAT(findInexact(ptx), IsEmpty());
}

TEST(PtxTest, TheAuditFiresOnFastCode) {
  EXPECT_THAT(findInexact(ptxOf(R"( attributes {precision = "fast"})")),
              Contains("fma.rn.f32"));
  EXPECT_EQ(findInexact("mul.f32 sub.f64 sqrt.approx.f32 div.full.f32 call.uni "
                        "add.rn.ftz.f32 atom.add.f32 mul.lo.s32 mad.lo.s64")
                .size(),
            7U);
}

TEST(PtxTest, FastCodeUsesTheHardwaresFunctions) {
  Source suite{"<conformance>", conformance::suiteSource()};
  std::string ptx = textOf(compileFunction(suite, "draws.fast", "cuda-ptx"));
  for (std::string name : {"ex2", "lg2", "sin", "cos", "sqrt"})
    EXPECT_THAT(findInexact(ptx), Contains(name + ".approx.ftz.f32"));
}

TEST(PtxTest, FillsUseWideMultipliesAndStores) {
  Source source{"fill.mlir", R"(
    func.func @main(%count: i64) {
      %out = kybos.alloc(%count) : memref<?xi32>
      kybos.fill %out with "bits" : memref<?xi32>
      return
    })"};
  std::string ptx =
      textOf(compile(source, {"cuda-ptx"}).kernels.at(0).codes.at(0));
  EXPECT_THAT(ptx, HasSubstr("mul.hi.u32"));
  EXPECT_THAT(ptx, HasSubstr("st.global.v4.b32"));
}

TEST(PtxTest, EveryKernelIsExactAndAssembles) {
  std::vector<CompiledFunction> kernels = compileEverything();
  ASSERT_GT(kernels.size(), 30U);
  for (const auto &[signature, codes] : kernels)
    if (signature.precision == Precision::Exact) {
      EXPECT_THAT(findInexact(textOf(codes[0])), IsEmpty()) << signature.name;
    }

  if (!std::filesystem::exists(KYBOS_PTXAS))
    GTEST_SKIP() << "ptxas was not found, so the PTX was only audited";
  std::vector<std::string> architectures{"sm_80"};
  if (isFullRun())
    architectures = {"sm_75", "sm_80", "sm_86", "sm_89", "sm_90"};
  ScratchFolder folder;
  for (const auto &[signature, codes] : kernels)
    for (const std::string &architecture : architectures)
      EXPECT_TRUE(runTool({KYBOS_PTXAS, "--warning-as-error", "--gpu-name",
                           architecture, "--warn-on-spills",
                           folder.write("kernel.ptx", textOf(codes[0])), "-o",
                           folder.path / "kernel.cubin"}))
          << signature.name << " for " << architecture;
}

} // namespace
