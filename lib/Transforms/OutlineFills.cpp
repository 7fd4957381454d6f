#include "FillBodies.h"
#include "kybos/Dialect/DTypes.h"
#include "kybos/Transforms/Engines.h"
#include "kybos/Transforms/Generated.h"
#include "kybos/Transforms/Passes.h"

namespace kybos::ir {
#define GEN_PASS_DEF_OUTLINEFILLS
#include "kybos/Transforms/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;
using kybos::Engine;
using kybos::FillSignature;

namespace {

struct Fill {
  explicit Fill(FillOp fill)
      : Fill(fill.getDistribution(), getElementTypeOrSelf(fill.getBuffer()),
             fill.getParameters().getTypes()) {}
  explicit Fill(DeclareFillOp fill)
      : Fill(fill.getDistribution(), fill.getSignature().getResult(0),
             fill.getSignature().getInputs()) {}

  Fill(StringRef distribution, Type sampleType, TypeRange parameterTypes)
      : signature{&kybos::getDistribution(distribution), toDType(sampleType)},
        sampleType(sampleType), parameterTypes(parameterTypes) {
    for (Type type : parameterTypes)
      signature.operands.push_back({toDType(type), isa<MemRefType>(type)});
  }

  FillSignature signature;
  Type sampleType;
  SmallVector<Type> parameterTypes;
};

} // namespace

std::string kybos::ir::getFillKernelName(FillOp fill) {
  return Fill(fill).signature.kernelName();
}

static KernelOp declareKernel(ImplicitLocOpBuilder &builder, const Fill &fill) {
  auto flat = [](Type type) {
    return MemRefType::get({ShapedType::kDynamic}, getElementTypeOrSelf(type));
  };
  SmallVector<StringRef> names{"item", "seed", "stream", "position"};
  SmallVector<Type> types(names.size(), builder.getI64Type());
  for (auto [type, parameter] : llvm::zip(
           fill.parameterTypes, fill.signature.distribution->parameters)) {
    names.push_back(parameter.name);
    types.push_back(isa<MemRefType>(type) ? flat(type) : type);
  }
  if (fill.signature.takesEndpoint()) {
    names.push_back("endpoint");
    types.push_back(fill.sampleType);
  }
  names.push_back("out");
  types.push_back(flat(fill.sampleType));

  auto kernel = KernelOp::create(builder, fill.signature.kernelName(),
                                 builder.getFunctionType(types, {}));
  markAsGenerated(kernel);
  Block &body = kernel.getBody().emplaceBlock();
  for (auto [name, type] : llvm::zip(names, types))
    body.addArgument(type, NameLoc::get(builder.getStringAttr(name)));
  return kernel;
}

static void buildBody(ImplicitLocOpBuilder &builder, KernelOp kernel,
                      const Fill &fill, Engine engine) {
  builder.setInsertionPointToStart(&kernel.getBody().front());
  FillFrame frame(fill.signature, fill.sampleType,
                  wrap(builder, kernel.getArguments()));
  if (engine == Engine::Philox) {
    buildPhiloxFill(frame);
  } else {
    kernel.setEngine(toString(engine));
    buildSfc64Fill(frame);
  }
  ReturnOp::create(builder, ValueRange());
}

namespace {
struct OutlineFillsPass : kybos::ir::impl::OutlineFillsBase<OutlineFillsPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    for (auto symbol : module.getOps<SymbolOpInterface>())
      if (symbol.getName().starts_with(FillSignature::kernelPrefix) &&
          !isGenerated(symbol)) {
        symbol.emitError("names that start with '")
            << StringRef(FillSignature::kernelPrefix)
            << "' are kept for the kernels of fills";
        return signalPassFailure();
      }

    FailureOr<Engine> engine = readEngine(module, fillEngineAttrName);
    if (engine == Engine::Sobol)
      emitError(module.getLoc(), "Sobol points have no fills");
    if (failed(engine) || engine == Engine::Sobol)
      return signalPassFailure();

    SmallVector<std::pair<Location, Fill>> fills;
    module.walk([&](Operation *op) {
      if (auto fill = dyn_cast<FillOp>(op))
        fills.emplace_back(op->getLoc(), Fill(fill));
      if (auto declaration = dyn_cast<DeclareFillOp>(op)) {
        fills.emplace_back(op->getLoc(), Fill(declaration));
        op->erase();
      }
    });
    for (const auto &[location, fill] : fills) {
      if (module.lookupSymbol(fill.signature.kernelName()))
        continue;
      auto builder =
          ImplicitLocOpBuilder::atBlockEnd(location, module.getBody());
      buildBody(builder, declareKernel(builder, fill), fill, *engine);
    }
  }
};
} // namespace
