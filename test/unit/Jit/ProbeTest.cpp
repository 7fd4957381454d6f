#include "kybos/Runtime/Probe.h"
#include "Support.h"

#include <cstring>

using namespace kybos;
using namespace kybos::test;

namespace {

/// A device's verdict lasts for its process, so each step has one of its own.
class Probe : public FreshCache {
protected:
  void SetUp() override {
    FreshCache::SetUp();
    const char *required = std::getenv("KYBOS_TEST_BACKENDS");
    bool isRequired = required && std::strstr(required, "vulkan");
    if (!isRequired && !holdsInChild([] { return !devices("vulkan").empty(); }))
      GTEST_SKIP() << "there is no Vulkan device";
  }

  static bool holdsInChild(const std::function<bool()> &claim) {
    pid_t child = fork();
    if (child == 0)
      _exit(claim() && !HasFailure() ? 0 : 1);
    int status = 0;
    return waitpid(child, &status, 0) == child && status == 0;
  }
};

/// An artifact whose probe gives what a device with bad f64 roots would.
Program withWrongRoots() {
  Artifact artifact = compile({"scaled", scaledSource(2)}, {"vulkan-spirv"});
  Source probe = probeSource();
  probe.text.replace(probe.text.rfind("sqrt"), 4, "cbrt");
  CompiledFunction &last = artifact.kernels.back();
  last.codes = {compileFunction(probe, last.signature.name, "vulkan-spirv")};
  return Program(artifact);
}

bool runs(const Program &program) {
  return program.kernel("scaled").sum(4, {}, {.on = "vulkan"})[0].toInteger() ==
         12;
}

} // namespace

TEST_F(Probe, AFailureRefusesExactKernelsWithItsCause) {
  EXPECT_TRUE(holdsInChild([] {
    EXPECT_ERROR(runs(withWrongRoots()), DeviceError,
                 "failed the probe: in f64 with x = -3 and y = 0, sqrt(x) is");
    EXPECT_ERROR(runs(parseProgram(scaledSource(2))), DeviceError, "the probe");
    std::string fast = scaledSource(2);
    fast.insert(fast.find('{'), "attributes {precision = \"fast\"} ");
    return runs(parseProgram(fast));
  }));
}

TEST_F(Probe, OnlyAPassIsRemembered) {
  auto isRefused = [] {
    EXPECT_THROW(runs(withWrongRoots()), DeviceError);
    return true;
  };
  EXPECT_TRUE(holdsInChild(isRefused));
  EXPECT_TRUE(holdsInChild([] { return runs(parseProgram(scaledSource(2))); }));
  EXPECT_TRUE(holdsInChild([] { return runs(withWrongRoots()); }));
}
