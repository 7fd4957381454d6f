// AMD's and Intel's compilers take all of the suite's code. Neither needs a
// card, and nothing is run. PtxTest.cpp does the same with NVIDIA's.

#include "Cuda/Tools.h"
#include "Drivers/Common/GpuDevice.h"
#include "kybos/Compiler/Compiler.h"
#include "kybos/Conformance/Suite.h"
#include "kybos/Runtime/Files.h"
#include "kybos/Runtime/Probe.h"

#include <cstring>
#include <set>

using namespace kybos;

namespace {

struct Module {
  std::string name;
  Precision precision;
  Code code;
};

/// Each distinct one, of the probe and the suite.
std::vector<Module> compileSuite(std::string_view target) {
  std::vector<Module> modules;
  std::set<std::vector<std::byte>> seen;
  for (const Source &source :
       {probeSource(), Source{"<conformance>", conformance::suiteSource()}})
    for (auto &[signature, codes] :
         compile(source, {std::string(target)}).kernels)
      for (Code &code : codes)
        if (seen.insert(code.image).second)
          modules.push_back(
              {signature.name, signature.precision, std::move(code)});
  EXPECT_GT(modules.size(), 100U);
  return modules;
}

std::vector<std::string> entriesOf(const Code &code) {
  constexpr uint32_t headerWords = 5, opEntryPoint = 15, wordsBeforeName = 3;
  std::vector<uint32_t> words(code.image.size() / sizeof(uint32_t));
  std::memcpy(words.data(), code.image.data(), code.image.size());
  std::vector<std::string> names;
  for (size_t i = headerWords; i < words.size(); i += words[i] >> 16)
    if ((words[i] & 0xffff) == opEntryPoint)
      names.emplace_back(
          reinterpret_cast<const char *>(&words[i + wordsBeforeName]));
  return names;
}

/// With RADV_FORCE_FAMILY set, RADV lists a device of that family. Kybos's own
/// driver makes the pipelines, so they have its float controls and constants.
TEST(GpuCompilers, Radv) {
  Device device("vulkan:gpu");
  ASSERT_NE(device.properties().details.at("driver").find("radv"),
            std::string::npos);
  detail::GpuContext &context =
      dynamic_cast<detail::GpuDevice &>(device.driver()).context();
  // The other entries of a module are the same in all that have them.
  std::set<std::string> shared;
  size_t pipelines = 0;
  for (const auto &[name, precision, code] :
       compileSuite(kybos::abi::vulkanTarget)) {
    std::unique_ptr<detail::GpuModule> module = context.load(code, precision);
    for (const std::string &entry : entriesOf(code))
      if (entry == kybos::abi::kernelEntry || shared.insert(entry).second) {
        EXPECT_NO_THROW(module->makeEntry(entry)) << name << ", " << entry;
        ++pipelines;
      }
  }
  EXPECT_FALSE(shared.empty());
  std::cout << device.name() << ": " << pipelines << " pipelines\n";
}

bool passesOcloc(std::span<const std::byte> spirv, const char *card) {
  ScratchFolder folder;
  std::string file = folder.path / "kernel.spv";
  writeFileAtomically(file, spirv);
  return runTool({"/usr/bin/env", "ocloc", "compile", "-q", "-spirv_input",
                  "-file", file, "-device", card, "-out_dir", folder.path});
}

/// Ponte Vecchio has f64. Tiger Lake, a laptop's, has not.
TEST(GpuCompilers, Ocloc) {
  std::vector<Module> modules = compileSuite(kybos::abi::openClTarget);
  for (const auto &[name, precision, code] : modules) {
    EXPECT_TRUE(passesOcloc(code.image, "pvc")) << name;
    if (isFullRun() && !kybos::abi::spirvNeeds(code).f64) {
      EXPECT_TRUE(passesOcloc(code.image, "tgllp")) << name;
    }
  }
  std::cout << "ocloc: " << modules.size() << " modules\n";
}

} // namespace
