// What can be said of SPIR-V modules without a device.

#include "Helpers.h"

#include "kybos/Compiler/Compiler.h"
#include "kybos/Conformance/Suite.h"
#include "kybos/Runtime/DeviceAbi.h"
#include "kybos/Runtime/Files.h"

#include <gmock/gmock.h>
#include <spirv-tools/libspirv.hpp>

#include <filesystem>

using namespace kybos;
using namespace kybos::test;
using namespace kybos::abi;
using testing::HasSubstr;
using testing::Not;

namespace {

constexpr const char *polynomial = R"(
kybos.kernel @k(%item: i64, %x: $T, %y: $T) -> $T
    attributes {precision = "$PRECISION"} {
  %product = arith.mulf %x, %y : $T
  %sum = arith.addf %product, %y : $T
  %result = arith.subf %sum, %x : $T
  kybos.return %result : $T
})";

Source polynomialOf(const char *type, const char *precision = "exact") {
  return {"k", fillIn(polynomial, {{"T", type}, {"PRECISION", precision}})};
}

Code forVulkan(const std::string &text) {
  return compileFunction({"k", text}, "k", vulkanTarget);
}

size_t occurrences(const std::string &text, const std::string &part) {
  size_t count = 0;
  for (size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at)
    ++count;
  return count;
}

TEST(SpirvModules, OfTheExamplesAreValid) {
  size_t modules = 0;
  for (const auto &file : std::filesystem::directory_iterator(KYBOS_EXAMPLES))
    if (file.path().extension() == ".mlir") {
      std::vector<std::byte> text = readFile(file.path());
      modules += expectValid(
          {file.path(),
           {reinterpret_cast<const char *>(text.data()), text.size()}});
    }
  EXPECT_GE(modules, 2);
}

TEST(SpirvModules, OfTheConformanceSuiteAreValid) {
  Source suite{"suite", conformance::suiteSource()};
  EXPECT_EQ(expectValid(suite), 2 * describe(suite).kernels.size());
}

TEST(SpirvModules, OfRandomKernelsAreValid) {
  for (uint64_t seed = 0; seed < 10; ++seed)
    EXPECT_EQ(expectValid({std::to_string(seed), randomKernel(seed)}), 2);
}

TEST(SpirvModules, ForbidContraction) {
  std::string vulkan =
      listStages(polynomialOf("f32"), "k", vulkanTarget)["spirv"];
  EXPECT_EQ(occurrences(vulkan, "NoContraction"), 3);
  EXPECT_THAT(vulkan, Not(HasSubstr("Fma")));
  std::string openCl =
      listStages(polynomialOf("f32"), "k", openClTarget)["spirv"];
  EXPECT_EQ(occurrences(openCl, "ContractionOff"),
            occurrences(openCl, "OpEntryPoint"));
  EXPECT_THAT(openCl, Not(HasSubstr("fma")));
}

TEST(SpirvModules, FuseButNeverReorderWhenFast) {
  Source source = polynomialOf("f64", "fast");
  expectValid(source);
  std::string vulkan = listStages(source, "k", vulkanTarget)["spirv"];
  EXPECT_THAT(vulkan, HasSubstr(" Fma "));
  EXPECT_EQ(occurrences(vulkan, "NoContraction"), 2);
  EXPECT_THAT(listStages(source, "k", openClTarget)["spirv"],
              HasSubstr(" fma "));
}

TEST(SpirvModules, TakeTheFloatControlsOnOffer) {
  std::vector<uint32_t> words =
      withFloatControls(forVulkan(polynomialOf("f64").text),
                        {.roundsToNearest = true, .preservesSpecials = true},
                        {.roundsToNearest = true, .preservesSubnormals = true});
  EXPECT_EQ(findFaults(words, vulkanTarget), "");
  std::string text;
  spvtools::SpirvTools(SPV_ENV_VULKAN_1_2).Disassemble(words, &text);
  for (const char *mode : {"RoundingModeRTE 32", "RoundingModeRTE 64",
                           "SignedZeroInfNanPreserve 32", "DenormPreserve 64"})
    EXPECT_THAT(text, HasSubstr(mode));
  EXPECT_THAT(text, Not(HasSubstr("DenormPreserve 32")));
  EXPECT_THAT(text, Not(HasSubstr("SignedZeroInfNanPreserve 64")));
}

TEST(SpirvModules, NeedOnlyWhatTheirKernelUses) {
  SpirvNeeds single = spirvNeeds(forVulkan(polynomialOf("f32").text));
  EXPECT_FALSE(single.f64 || single.int8 || single.storage8 || single.loops);
  EXPECT_TRUE(spirvNeeds(forVulkan(polynomialOf("f64").text)).f64);
  SpirvNeeds bytes = spirvNeeds(forVulkan(R"(
    kybos.kernel @k(%item: i64, %flag: i1) -> i1 {
      kybos.return %flag : i1
    })"));
  EXPECT_TRUE(bytes.int8 && bytes.storage8 && !bytes.f64);
}

std::string checkedStores(size_t count) {
  std::string text = "kybos.kernel @k(%item: i64, %a: memref<?xi64>) {\n";
  for (size_t i = 0; i < count; ++i)
    text += fillIn("%i$N = arith.constant $N : index\n"
                   "memref.store %item, %a[%i$N] : memref<?xi64>\n",
                   {{"N", std::to_string(i)}});
  return text + "kybos.return\n}";
}

TEST(SpirvModules, DoNotNestTheirChecks) {
  EXPECT_EQ(spirvNeeds(forVulkan(checkedStores(300))).nesting,
            spirvNeeds(forVulkan(checkedStores(1))).nesting);
}

TEST(SpirvModules, LeaveTheirTablesToTheArtifact) {
  Source source{"k", R"(
    memref.global constant @table : memref<2xf32> = dense<[1.0, -2.0]>
    kybos.kernel @k(%item: i64) -> f32 {
      %table = memref.get_global @table : memref<2xf32>
      %i = arith.index_cast %item : i64 to index
      %element = memref.load %table[%i] : memref<2xf32>
      kybos.return %element : f32
    })"};
  std::vector<uint32_t> words{0x3F800000, 0xC0000000};
  for (std::string_view target : {vulkanTarget, openClTarget}) {
    Code code = compileFunction(source, "k", target);
    EXPECT_EQ(code.tables, words);
    EXPECT_EQ(spirvTables(code), words);
    EXPECT_THAT(listStages(source, "k", target)["spirv"],
                Not(HasSubstr("3f800000")));
    EXPECT_THROW(spirvTables({code.target, code.image}), ArtifactError);
  }
}

TEST(SpirvModules, AreRefusedWhenDamaged) {
  Code code = forVulkan(polynomialOf("f32").text);
  code.image.resize(24);
  EXPECT_THROW(spirvNeeds(code), ArtifactError);
  code.image.clear();
  EXPECT_THROW(withFloatControls(code, {}, {}), ArtifactError);
}

} // namespace
