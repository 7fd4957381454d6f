#include "kybos/Dialect/DTypes.h"
#include "kybos/Runtime/MatmulKernels.h"
#include "kybos/Transforms/Arrays.h"
#include "kybos/Transforms/Generated.h"
#include "kybos/Transforms/Passes.h"

#include <map>

namespace kybos::ir {
#define GEN_PASS_DEF_OUTLINEMATMULS
#include "kybos/Transforms/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

namespace {
struct Variant {
  Variant(Type type, bool isFast)
      : element(getElementTypeOrSelf(type)), isFast(isFast) {}
  explicit Variant(MatmulOp product)
      : Variant(product.getOut().getType(), product.getFast()) {}
  explicit Variant(DeclareMatmulOp declaration)
      : Variant(declaration.getElementType(), declaration.getFast()) {}

  std::string name() const {
    return kybos::matmulKernelName(toDType(element),
                                   isFast ? kybos::Precision::Fast
                                          : kybos::Precision::Exact);
  }

  Type element;
  bool isFast;
};
} // namespace

static KernelOp declareKernel(ImplicitLocOpBuilder &builder, Variant variant) {
  constexpr int64_t any = ShapedType::kDynamic;
  Type stack = MemRefType::get({any, any, any}, variant.element);
  std::array names{"item", "a", "b", "out", "accumulate"};
  SmallVector<Type> types{builder.getI64Type(), stack, stack, stack,
                          builder.getI1Type()};
  auto kernel = KernelOp::create(builder, variant.name(),
                                 builder.getFunctionType(types, {}));
  kernel.setPrecision(variant.isFast ? "fast" : "exact");
  markAsGenerated(kernel);
  Block &body = kernel.getBody().emplaceBlock();
  for (auto [name, type] : llvm::zip(names, types))
    body.addArgument(type, NameLoc::get(builder.getStringAttr(name)));
  return kernel;
}

/// The definition of a product, which the runtime's tiles follow on the CPU.
/// Neighbouring items read neighbouring columns of `b`.
static void buildBody(ImplicitLocOpBuilder &builder, KernelOp kernel) {
  builder.setInsertionPointToStart(&kernel.getBody().front());
  Exprs in = wrap(builder, kernel.getArguments());
  Expr item = in[0], a = in[1], b = in[2], out = in[3], accumulate = in[4];
  auto extent = [&](Value stack, int64_t axis) -> Value {
    return memref::DimOp::create(builder, stack, axis);
  };
  auto divide = [&](Value dividend, Value divisor) {
    return std::array<Value, 2>{
        arith::DivUIOp::create(builder, dividend, divisor),
        arith::RemUIOp::create(builder, dividend, divisor)};
  };
  auto load = [&](Value stack, ValueRange indices) {
    return Expr(builder, memref::LoadOp::create(builder, stack, indices));
  };

  Value rows = extent(out, 1), columns = extent(out, 2), depth = extent(a, 2);
  auto [line, column] = divide(toIndex(item), columns);
  auto [batch, row] = divide(line, rows);
  Expr old = load(out, {batch, row, column});
  Value start = select(accumulate, old, old.like(0));
  Value zero = arith::ConstantIndexOp::create(builder, 0);
  Value one = arith::ConstantIndexOp::create(builder, 1);
  auto terms = scf::ForOp::create(builder, zero, depth, one, start);
  memref::StoreOp::create(builder, terms.getResult(0), out,
                          ValueRange{batch, row, column});
  ReturnOp::create(builder, ValueRange());

  builder.setInsertionPointToStart(terms.getBody());
  Value k = terms.getInductionVar();
  Expr sum(builder, terms.getRegionIterArg(0));
  Expr x = load(a, {batch, row, k}), y = load(b, {batch, k, column});
  scf::YieldOp::create(builder, (sum + x * y).value());
}

namespace {
struct OutlineMatmulsPass
    : kybos::ir::impl::OutlineMatmulsBase<OutlineMatmulsPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    for (auto symbol : module.getOps<SymbolOpInterface>())
      if (symbol.getName().starts_with(kybos::matmulPrefix) &&
          !isGenerated(symbol)) {
        symbol.emitError("names that start with '")
            << StringRef(kybos::matmulPrefix)
            << "' are kept for the kernels of matrix products";
        return signalPassFailure();
      }

    std::map<std::string, Variant> variants;
    auto need = [&](Variant variant) {
      variants.emplace(variant.name(), variant);
    };
    module.walk([&](Operation *op) {
      if (auto product = dyn_cast<MatmulOp>(op))
        need(Variant(product));
      if (auto declaration = dyn_cast<DeclareMatmulOp>(op)) {
        need(Variant(declaration));
        op->erase();
      }
    });
    if (variants.empty())
      return markAllAnalysesPreserved();
    for (Variant variant : llvm::make_second_range(variants)) {
      if (module.lookupSymbol(variant.name()))
        continue;
      auto builder = ImplicitLocOpBuilder::atBlockEnd(
          FileLineColLoc::get(&getContext(), "<matmul>", 0, 0),
          module.getBody());
      buildBody(builder, declareKernel(builder, variant));
    }
  }
};
} // namespace

std::string kybos::ir::getMatmulKernelName(MatmulOp product) {
  return Variant(product).name();
}
