#include "Helpers.h"

#include "kybos/Compiler/Compiler.h"
#include "kybos/Runtime/DeviceAbi.h"
#include "kybos/Runtime/Probe.h"

#include <gtest/gtest.h>
#include <spirv-tools/libspirv.hpp>

#include <cstring>

namespace kybos::test {

std::string
fillIn(std::string text,
       const std::vector<std::pair<std::string, std::string>> &names) {
  for (const auto &[name, value] : names)
    for (size_t at = 0; (at = text.find("$" + name, at)) != std::string::npos;
         at += value.size())
      text.replace(at, 1 + name.size(), value);
  return text;
}

std::string findFaults(std::span<const uint32_t> words,
                       std::string_view target) {
  spvtools::SpirvTools tools(target == abi::vulkanTarget ? SPV_ENV_VULKAN_1_2
                                                         : SPV_ENV_OPENCL_1_2);
  std::string faults;
  tools.SetMessageConsumer([&](spv_message_level_t, const char *,
                               const spv_position_t &,
                               const char *message) { faults += message; });
  return tools.Validate(words.data(), words.size()) ? "" : "invalid: " + faults;
}

size_t expectValid(const Source &source) {
  size_t modules = 0;
  Artifact artifact = compile(
      source, {std::string(abi::vulkanTarget), std::string(abi::openClTarget)});
  for (const CompiledFunction &kernel : artifact.kernels)
    for (const Code &code : kernel.codes) {
      std::vector<uint32_t> words(code.image.size() / sizeof(uint32_t));
      std::memcpy(words.data(), code.image.data(), code.image.size());
      EXPECT_EQ(findFaults(words, code.target), "")
          << source.name << " @" << kernel.signature.name << " " << code.target;
      modules += !kernel.signature.name.starts_with(probePrefix);
    }
  return modules;
}

} // namespace kybos::test
