// What the drivers read from an artifact's SPIR-V before a vendor sees it.

#include "Fuzzing.h"
#include "kybos/Runtime/DeviceAbi.h"

#include <tuple>

using namespace kybos;
using namespace kybos::test;

static auto needsOf(const Code &code) {
  return unlessRefused<ArtifactError>([&] {
    abi::SpirvNeeds needs = abi::spirvNeeds(code);
    return std::tuple(needs.f64, needs.int8, needs.storage8, needs.loops,
                      needs.nesting);
  });
}

static auto tablesOf(const Code &code) {
  return unlessRefused<ArtifactError>([&] { return abi::spirvTables(code); });
}

static std::optional<Code> adapt(const Code &code,
                                 abi::FloatControls controls) {
  return unlessRefused<ArtifactError>([&] {
    std::vector<uint32_t> words =
        abi::withFloatControls(code, controls, controls);
    std::span<const std::byte> bytes = std::as_bytes(std::span(words));
    return Code{code.target, {bytes.begin(), bytes.end()}};
  });
}

void test::fuzz(const Bytes &input) {
  Code code{std::string(abi::vulkanTarget), input};
  auto needs = needsOf(code);
  auto tables = tablesOf(code);
  std::optional<Code> adapted = adapt(code, {true, true, true});
  REQUIRE(needs || (!tables && !adapted));
  if (!adapted)
    return;
  // Float controls go between instructions, and change none.
  REQUIRE(adapted->image.size() > input.size());
  REQUIRE(needsOf(*adapted) == needs && tablesOf(*adapted) == tables);
  REQUIRE(adapt(code, {false, false, false}) == code);
}
