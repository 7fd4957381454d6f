// AMD's and Intel's compilers take all of the suite's code. Neither needs a
// card, and nothing is run. PtxTest.cpp does the same with NVIDIA's.

#include "Cuda/Tools.h"
#include "Drivers/Common/GpuDevice.h"
#include "kybos/Compiler/Compiler.h"
#include "kybos/Conformance/Suite.h"
#include "kybos/Runtime/Files.h"
#include "kybos/Runtime/Probe.h"
#include "kybos/Runtime/Queue.h"

#include <cstring>
#include <set>
#include <thread>

using namespace kybos;

namespace {

struct Module {
  std::string name;
  Precision precision;
  Code code;
  std::vector<std::string> entries;
};

/// The entries that are not a kernel's own, such as those of sums, are the same
/// in all modules. So each is left only in the first that has it.
void dropRepeatedEntries(Module &module, std::set<std::string> &seen) {
  constexpr uint32_t headerWords = 5, opEntryPoint = 15, opExecutionMode = 16;
  std::vector<std::byte> &image = module.code.image;
  std::vector<uint32_t> words(image.size() / sizeof(uint32_t));
  std::memcpy(words.data(), image.data(), image.size());
  std::set<uint32_t> dropped;
  for (auto op = words.begin() + headerWords; op != words.end();) {
    uint32_t opcode = op[0] & 0xffff, length = op[0] >> 16;
    bool isDropped = opcode == opExecutionMode && dropped.contains(op[1]);
    if (opcode == opEntryPoint) {
      std::string name(reinterpret_cast<const char *>(&op[3]));
      isDropped = name != kybos::abi::kernelEntry && !seen.insert(name).second;
      if (isDropped)
        dropped.insert(op[2]);
      else
        module.entries.push_back(name);
    }
    op = isDropped ? words.erase(op, op + length) : op + length;
  }
  auto bytes = std::as_bytes(std::span(words));
  image.assign(bytes.begin(), bytes.end());
}

/// Each distinct one, of the probe and the suite.
std::vector<Module> compileSuite(std::string_view target) {
  std::vector<Module> modules;
  std::set<std::vector<std::byte>> images;
  for (const Source &source :
       {probeSource(), Source{"<conformance>", conformance::suiteSource()}})
    for (auto &[signature, codes] :
         compile(source, {std::string(target)}).kernels)
      for (Code &code : codes)
        if (images.insert(code.image).second)
          modules.push_back(
              {signature.name, signature.precision, std::move(code)});
  EXPECT_GT(modules.size(), 100U);
  return modules;
}

/// With RADV_FORCE_FAMILY set, RADV lists a device of that family. Kybos's own
/// driver makes the pipelines, so they have its float controls and constants.
TEST(GpuCompilers, Radv) {
  Device device("vulkan:gpu");
  ASSERT_NE(device.properties().details.at("driver").find("radv"),
            std::string::npos);
  detail::GpuContext &context =
      dynamic_cast<detail::GpuDevice &>(device.driver()).context();
  std::set<std::string> seen;
  size_t pipelines = 0;
  for (Module &module : compileSuite(kybos::abi::vulkanTarget)) {
    auto loaded = context.load(module.code, module.precision);
    dropRepeatedEntries(module, seen);
    for (const std::string &entry : module.entries)
      EXPECT_NO_THROW(loaded->makeEntry(entry)) << module.name << ", " << entry;
    pipelines += module.entries.size();
  }
  EXPECT_FALSE(seen.empty());
  std::cout << device.name() << ": " << pipelines << " pipelines\n";
}

/// Ponte Vecchio has f64. Tiger Lake, a laptop's, has not.
void expectOclocTakes(const Module &module, const std::string &file) {
  writeFileAtomically(file, module.code.image);
  std::vector<std::string> cards{"pvc"};
  if (isFullRun() && !kybos::abi::spirvNeeds(module.code).f64)
    cards.emplace_back("tgllp");
  for (const std::string &card : cards)
    EXPECT_TRUE(runTool({"/usr/bin/env", "ocloc", "-q", "-spirv_input", "-file",
                         file, "-device", card, "-out_dir", file + ".out"}))
        << module.name << " for " << card;
}

TEST(GpuCompilers, Ocloc) {
  std::vector<Module> modules = compileSuite(kybos::abi::openClTarget);
  std::set<std::string> seen;
  for (Module &module : modules)
    dropRepeatedEntries(module, seen);
  ScratchFolder folder;
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> threads(Device("native").defaultQueue().threads());
  for (std::jthread &thread : threads)
    thread = std::jthread([&] {
      for (size_t i = next++; i < modules.size(); i = next++)
        expectOclocTakes(modules[i], folder.path / std::to_string(i));
    });
  std::cout << "ocloc: " << modules.size() << " modules\n";
}

} // namespace
