#include "kybos/Dialect/DTypes.h"
#include "kybos/Library/Samplers.h"
#include "kybos/Transforms/Arrays.h"
#include "kybos/Transforms/Generated.h"
#include "kybos/Transforms/Passes.h"

namespace kybos::ir {
#define GEN_PASS_DEF_OUTLINEFILLS
#include "kybos/Transforms/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;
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

/// The one variate at a position, or nothing in a family that has none.
static Expr variateAt(StreamExpr stream, Family family, Expr position) {
  if (family == Family::Substream)
    return {};
  return pickVariate(
      readVariates(family, stream.block(blockOf(family, position))), position);
}

/// Stores a bool as 0 or 1 of any type.
static Expr convert(Expr sample, Type type) {
  if (sample.type() == type)
    return sample;
  Expr zero(sample.builder(),
            arith::ConstantOp::create(sample.builder(),
                                      sample.builder().getZeroAttr(type)));
  return select(sample, zero.like(1), zero);
}

static void buildBody(ImplicitLocOpBuilder &builder, KernelOp kernel,
                      const Fill &fill) {
  const kybos::Distribution &distribution = *fill.signature.distribution;
  builder.setInsertionPointToStart(&kernel.getBody().front());
  Exprs arguments = wrap(builder, kernel.getArguments().drop_back());
  Expr item = arguments[0], position = arguments[3];
  Value out = kernel.getArguments().back();

  Exprs parameters(arguments.begin() + 4, arguments.end());
  for (Expr &parameter : parameters)
    if (isa<MemRefType>(parameter.type()))
      parameter = {builder, memref::LoadOp::create(builder, parameter.value(),
                                                   toIndex(item))};
  if (fill.signature.takesEndpoint()) {
    Expr endpoint = parameters.pop_back_val();
    parameters.back() = parameters.back() + endpoint;
  }

  Family family = familyFor(distribution, fill.sampleType);
  StreamExpr stream =
      fillStream(distribution, fill.sampleType, {arguments[1], arguments[2]});
  Expr first = position + item;
  Exprs samples;
  if (fill.signature.samplesPerItem() == 1) {
    samples = {variateAt(stream, family, first)};
  } else {
    Expr block = blockOf(family, position) + item;
    first = block * variatesPerBlock(family);
    samples = readVariates(family, stream.block(block));
  }
  for (auto entry : llvm::enumerate(samples)) {
    auto own = [&] { return substream(stream, family, first + entry.index()); };
    entry.value() =
        convert(sample(distribution, {entry.value(), parameters, own}),
                fill.sampleType);
  }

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
    for (auto symbol : module.getOps<SymbolOpInterface>())
      if (symbol.getName().starts_with(FillSignature::kernelPrefix) &&
          !isGenerated(symbol)) {
        symbol.emitError("names that start with '")
            << StringRef(FillSignature::kernelPrefix)
            << "' are kept for the kernels of fills";
        return signalPassFailure();
      }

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
      buildBody(builder, declareKernel(builder, fill), fill);
    }
  }
};
} // namespace
