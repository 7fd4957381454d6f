#include "kybos/Transforms/Engines.h"

#include "kybos/Runtime/Exceptions.h"
#include "kybos/Runtime/Replicates.h"

using namespace mlir;

namespace kybos::ir {

FailureOr<Engine> readEngine(Operation *op, StringRef attribute) {
  if (!op->hasAttr(attribute))
    return Engine::Philox;
  auto name = op->getAttrOfType<StringAttr>(attribute);
  if (!name)
    return emitError(op->getLoc(), attribute) << " must be a string";
  try {
    return parseEngine(name.getValue());
  } catch (const ValueError &error) {
    return emitError(op->getLoc(), error.what());
  }
}

void selectEngine(ModuleOp module, Engine engine) {
  auto name = StringAttr::get(module.getContext(), toString(engine));
  // Sobol points have no fills.
  if (engine != Engine::Sobol)
    module->setAttr(fillEngineAttrName, name);
  for (auto kernel : module.getOps<KernelOp>())
    if (kernel.takesRng())
      kernel.setEngineAttr(engine == Engine::Philox ? nullptr : name);
}

FailureOr<EngineChoice> readGenerator(GeneratorCreateOp create) {
  FailureOr<Engine> engine = readEngine(create, create.getEngineAttrName());
  if (failed(engine))
    return failure();
  uint64_t replicates = create.getReplicates().value_or(
      engine == Engine::Sobol ? defaultReplicates : 0);
  try {
    checkReplicates(*engine, replicates);
  } catch (const ValueError &error) {
    return emitError(create.getLoc(), error.what());
  }
  return EngineChoice{*engine, static_cast<uint32_t>(replicates)};
}

std::set<Engine> findCreatedEngines(ModuleOp module) {
  std::set<Engine> engines;
  module.walk([&](GeneratorCreateOp create) {
    if (FailureOr<EngineChoice> state = readGenerator(create); succeeded(state))
      engines.insert(state->engine);
  });
  return engines;
}

} // namespace kybos::ir
