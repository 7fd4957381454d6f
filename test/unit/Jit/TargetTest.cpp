// A backend and a target from outside the tree. Their code is the CPU's,
// backwards, so it runs only if each of them has done its part.

#include "Support.h"

using namespace kybos;
using namespace kybos::test;

namespace {

class BackwardsDevice final : public DeviceDriver {
public:
  const DeviceProperties &properties() const override { return facts; }
  std::unique_ptr<Memory> allocate(size_t bytes, bool zeroed) override {
    return Device("native").driver().allocate(bytes, zeroed);
  }
  std::shared_ptr<Executable> load(const Code &code) override {
    Code forwards = code;
    std::ranges::reverse(forwards.image);
    return Device("native").driver().load(forwards);
  }

private:
  DeviceProperties facts{"mirror", DeviceType::Accelerator, {"backwards"}};
};

TargetDescriptor backwards() {
  return {"backwards", std::string(hostArchitecture()) + "-scalar", "1",
          [](Code &code) { std::ranges::reverse(code.image); }};
}

void registerBoth() {
  registerTarget(backwards());
  registerBackend({"mirror", {DeviceType::Accelerator}, {"backwards"}}, [] {
    Discovery found;
    found.devices.push_back(std::make_unique<BackwardsDevice>());
    return found;
  });
}

Int128 sumOnMirror(const Program &program) {
  return program.kernel("scaled").sum(4, {}, {.on = "mirror"})[0].toInteger();
}

} // namespace

TEST(OutsideTarget, TheJitCompilesForIt) {
  inFreshProcess({}, [] {
    registerBoth();
    EXPECT_EQ(sumOnMirror(parseProgram(scaledSource(3))), 18);
  });
}

TEST(OutsideTarget, AnArtifactHoldsOnlyWhatItsBackendRuns) {
  inFreshProcess({}, [] {
    registerBoth();
    Artifact artifact = compile({"source", scaledSource(3) + R"(
      func.func @main() {
        %device = kybos.device.select "mirror"
        kybos.context %device : !kybos.device {
          %count = arith.constant 4 : i64
          %sum = kybos.sum @scaled items %count -> i64
        }
        return
      })"},
                                {"vulkan-spirv", "backwards"});
    ASSERT_EQ(artifact.kernels.front().codes.size(), 1U);
    EXPECT_EQ(sumOnMirror(Program(artifact)), 18);
  });
}

TEST(OutsideTarget, ABadOneIsRefused) {
  auto refusal = [](void (*spoil)(TargetDescriptor &), const char *cause) {
    TargetDescriptor descriptor = backwards();
    spoil(descriptor);
    EXPECT_ERROR(registerTarget(descriptor), ValueError, cause);
  };
  refusal([](auto &it) { it.name = "cuda-ptx"; }, "there is one of that name");
  refusal([](auto &it) { it.name = ""; }, "it needs a name");
  refusal([](auto &it) { it.base = "metal"; }, "unknown target 'metal'");
  refusal([](auto &it) { it.base = hostTarget(); }, "not for kernels");
  refusal([](auto &it) { it.finish = nullptr; }, "no function `finish`");
  EXPECT_THAT(compilerTargets(), testing::Not(testing::Contains("backwards")));
}
