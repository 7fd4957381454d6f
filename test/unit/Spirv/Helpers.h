#ifndef KYBOS_TEST_SPIRV_HELPERS_H
#define KYBOS_TEST_SPIRV_HELPERS_H

#include "kybos/Runtime/Kernel.h"

namespace kybos::test {

/// `text` with each `$NAME` replaced, in the order given.
std::string
fillIn(std::string text,
       const std::vector<std::pair<std::string, std::string>> &names);

/// What spirv-val says against a module in its target's environment, if any.
std::string findFaults(std::span<const uint32_t> words,
                       std::string_view target);

/// Compiles every kernel for Vulkan and OpenCL, and validates the modules.
/// Gives their number, without the probe's.
size_t expectValid(const Source &source);

/// A kernel @k of one memref<64xi64>, with branches and loops on which items
/// disagree, local arrays, and arithmetic of every type. It fails no check.
std::string randomKernel(uint64_t seed);

} // namespace kybos::test

#endif // KYBOS_TEST_SPIRV_HELPERS_H
