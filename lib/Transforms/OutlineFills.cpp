#include "kybos/Library/Samplers.h"
#include "kybos/Transforms/Arrays.h"
#include "kybos/Transforms/Passes.h"

namespace kybos::ir {
#define GEN_PASS_DEF_OUTLINEFILLS
#include "kybos/Transforms/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

static constexpr StringLiteral fillPrefix = "fill.";

std::string kybos::ir::getFillKernelName(FillOp fill) {
  std::string name;
  llvm::raw_string_ostream(name)
      << fillPrefix << fill.getDistribution() << '.'
      << fill.getBuffer().getType().getElementType()
      << (fill.getParameters().empty() ? ".standard" : "");
  return name;
}

static KernelOp declareKernel(ImplicitLocOpBuilder &builder, FillOp fill) {
  Type i64 = builder.getI64Type();
  Type sampleType = fill.getBuffer().getType().getElementType();
  SmallVector<StringRef> names{"item", "seed", "stream", "position"};
  SmallVector<Type> types(names.size(), i64);
  llvm::append_range(names,
                     findDistribution(fill.getDistribution())
                         ->parameters.take_front(fill.getParameters().size()));
  types.resize(names.size(), sampleType);
  names.push_back("out");
  types.push_back(MemRefType::get({ShapedType::kDynamic}, sampleType));

  auto kernel = KernelOp::create(builder, getFillKernelName(fill),
                                 builder.getFunctionType(types, {}));
  Block &body = kernel.getBody().emplaceBlock();
  for (auto [name, type] : llvm::zip(names, types))
    body.addArgument(type, NameLoc::get(builder.getStringAttr(name)));
  return kernel;
}

static void buildBody(ImplicitLocOpBuilder &builder, KernelOp kernel,
                      const Sampler &sampler) {
  builder.setInsertionPointToStart(&kernel.getBody().front());
  Exprs arguments = wrap(builder, kernel.getArguments().drop_back());
  Expr item = arguments[0], position = arguments[3];
  ArrayRef<Expr> parameters = ArrayRef(arguments).drop_front(4);
  Value out = kernel.getArguments().back();
  Type sampleType = getElementTypeOrSelf(out);

  Family family = sampler.familyFor(sampleType);
  StreamExpr stream =
      sampler.fillStream({arguments[1], arguments[2]}, sampleType);
  Expr block = blockOf(family, position) + item;
  Expr first = block * variatesPerBlock(family);
  Exprs samples = readVariates(family, stream.block(block));
  for (auto entry : llvm::enumerate(samples))
    entry.value() = sampler.sample(
        {entry.value(), parameters,
         [&] { return substream(stream, family, first + entry.index()); }});

  Value axis = toIndex(item.like(0));
  StoreRunOp::create(
      builder, unwrap(samples), out, first - position,
      fromIndex(builder, memref::DimOp::create(builder, out, axis)),
      item.like(0), item.like(1));
  ReturnOp::create(builder, ValueRange());
}

namespace {
struct OutlineFillsPass : kybos::ir::impl::OutlineFillsBase<OutlineFillsPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    for (auto symbol : module.getOps<FunctionOpInterface>())
      if (symbol.getName().starts_with(fillPrefix)) {
        symbol.emitError("names that start with '")
            << fillPrefix << "' are kept for the kernels of fills";
        return signalPassFailure();
      }

    SmallVector<FillOp> fills;
    module.walk([&](FillOp fill) { fills.push_back(fill); });
    for (FillOp fill : fills) {
      const Sampler &sampler =
          getSampler(*findDistribution(fill.getDistribution()));
      ImplicitLocOpBuilder builder(fill.getLoc(), fill);
      // On the host, so that a bad parameter advances no generator.
      if (!fill.getParameters().empty())
        sampler.checkParameters(wrap(builder, fill.getParameters()));
      if (module.lookupSymbol(getFillKernelName(fill)))
        continue;
      builder.setInsertionPointToEnd(module.getBody());
      buildBody(builder, declareKernel(builder, fill), sampler);
    }
  }
};
} // namespace
