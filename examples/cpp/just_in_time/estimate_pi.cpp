// Compiles a kernel as it is launched, in a scope that has a hook of our own.

#include <kybos/Jit/Jit.h>
#include <kybos/Runtime.h>

#include <cstdio>

static constexpr const char *source = R"(
kybos.kernel @hits(%item: i64, %rng: !kybos.rng) -> i1 {
  %one = arith.constant 1.0 : f32
  %x, %next = kybos.rng.uniform %rng : f32
  %y, %last = kybos.rng.uniform %next : f32
  %xx = arith.mulf %x, %x : f32
  %yy = arith.mulf %y, %y : f32
  %square = arith.addf %xx, %yy : f32
  %inside = arith.cmpf olt, %square, %one : f32
  kybos.return %inside : i1
}
)";

/// Says when a scope starts and ends.
class Announcer : public kybos::Hook {
public:
  explicit Announcer(const kybos::Queue &queue) : device(queue.device()) {}

  void enter() override { say("entering"); }
  void exit(const std::exception_ptr &) override { say("leaving"); }

private:
  void say(const char *action) const {
    std::printf("%s %s\n", action, device.filterString().c_str());
  }

  kybos::Device device;
};

static void estimatePi() {
  kybos::HookRegistration registration([](const kybos::Queue &queue) {
    return std::make_unique<Announcer>(queue);
  });
  kybos::Scope scope("gpu,cpu");
  kybos::Kernel hits = kybos::parseProgram(source).kernel("hits");
  kybos::Estimate share =
      hits.mean(100'000'000, {}, {.generator = kybos::Generator(1)})[0];
  std::printf("pi is %.4f +- %.4f\n", 4 * share.value(),
              4 * share.standardError());
}

int main() {
  try {
    estimatePi();
  } catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
