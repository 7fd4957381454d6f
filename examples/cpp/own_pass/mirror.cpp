// Makes a kernel with OpBuilder, and launches it twice: as it is, and under an
// offloader that runs the pass of Antithetic.cpp on it.

#include "Antithetic.h"

#include <kybos/Dialect/Dialect.h>
#include <kybos/Jit/Jit.h>
#include <kybos/Jit/Rewriter.h>
#include <kybos/MLIR/Registration.h>
#include <kybos/Runtime.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Pass/PassRegistry.h>

#include <cstdio>

using namespace mlir;
namespace ir = kybos::ir;

/// The JIT has an MLIR of its own, so modules reach it as text. The locations
/// let a failure name its line.
static std::string print(ModuleOp module) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  module.print(stream, OpPrintingFlags().enableDebugInfo());
  return text;
}

/// A kernel `noise`, which returns one normal draw.
static std::string buildNoise(MLIRContext &context) {
  context.loadDialect<ir::KybosDialect>();
  OpBuilder builder(&context);
  Location place = builder.getUnknownLoc();
  OwningOpRef<ModuleOp> module = ModuleOp::create(place);
  builder.setInsertionPointToEnd(module->getBody());

  Type rng = builder.getType<ir::RngType>(), f32 = builder.getF32Type();
  auto kernel = ir::KernelOp::create(
      builder, place, "noise",
      builder.getFunctionType({builder.getI64Type(), rng}, {f32}));
  builder.setInsertionPointToEnd(kernel.addEntryBlock());
  auto draw = ir::NormalOp::create(builder, place, f32, rng,
                                   kernel.getArgument(1), ValueRange());
  ir::ReturnOp::create(builder, place, ValueRange{draw.getValue()});
  return print(*module);
}

namespace {
class Mirror : public kybos::Rewriter {
public:
  explicit Mirror(MLIRContext &context) : context(context) {}

  std::string name() const override { return "the mirror"; }

  std::variant<kybos::Decline, std::string>
  rewrite(const kybos::LaunchRequest &request) override {
    if (!request.kernel.signature().takesRng)
      return kybos::Decline{"the kernel has no stream"};
    auto module = parseSourceString<ModuleOp>(
        request.kernel.program().source().text, &context);
    // Kybos's passes can be named beside our own.
    PassManager passes(&context);
    if (!module ||
        failed(parsePassPipeline("kybos-inline-helpers,antithetic", passes)) ||
        failed(passes.run(*module)))
      throw std::runtime_error("the mirror's passes failed");
    return print(*module);
  }

private:
  MLIRContext &context;
};
} // namespace

static void show(const char *title, const kybos::Kernel &noise) {
  kybos::Scope scope("native");
  kybos::Array draws = noise.map(4, {}, {.generator = kybos::Generator(1)})[0];
  std::printf("%-8s", title);
  for (float draw : draws.toVector<float>())
    std::printf(" %+.6f", draw);
  std::printf("\n");
  scope.exit();
}

static void showBoth() {
  ir::registerPasses();
  registerAntitheticPass();
  DialectRegistry registry;
  ir::registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);

  kybos::Kernel noise =
      kybos::parseProgram(buildNoise(context)).kernel("noise");
  show("plain", noise);

  auto mirror = std::make_shared<Mirror>(context);
  kybos::HookRegistration offloader(
      [&](const kybos::Queue &) { return kybos::makeOffloader(mirror); });
  show("mirrored", noise);
}

int main() {
  try {
    showBoth();
  } catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
