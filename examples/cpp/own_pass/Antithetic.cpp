// A pass over Kybos's ops. The library is also a plugin of `mlir-opt`.

#include "Antithetic.h"

#include <kybos/Dialect/Dialect.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Tools/Plugins/PassPlugin.h>

using namespace mlir;

/// The draw stays, so the stream advances as it did.
static void mirror(kybos::ir::NormalOp draw) {
  OpBuilder builder(draw.getContext());
  builder.setInsertionPointAfter(draw);
  Location place = draw.getLoc();
  Value sample = draw.getValue();
  auto negated = arith::NegFOp::create(builder, place, sample);
  Value mirrored = negated;
  if (!draw.getParameters().empty()) {
    Value mean = draw.getParameters().front();
    Value distance = arith::AddFOp::create(builder, place, mean, negated);
    mirrored = arith::AddFOp::create(builder, place, mean, distance);
  }
  sample.replaceAllUsesExcept(mirrored, negated);
}

namespace {
struct Antithetic : PassWrapper<Antithetic, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Antithetic)

  StringRef getArgument() const override { return "antithetic"; }
  void runOnOperation() override { getOperation().walk(mirror); }
};
} // namespace

void registerAntitheticPass() { PassRegistration<Antithetic>(); }

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Antithetic", "1", registerAntitheticPass};
}
