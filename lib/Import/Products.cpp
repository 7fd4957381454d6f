// The linalg ops whose kernels the runtime knows, and may run its own way.

#include "Aliases.h"
#include "StructuredOp.h"
#include "mlir/IR/AffineExpr.h"

using namespace mlir;
using namespace kybos::ir;

/// Whether an operand's matrices are stored transposed, or nothing if its map
/// does more than that. `rows` and `columns` are loops; any batch loop is 0.
static std::optional<bool> isTransposed(AffineMap map, unsigned rows,
                                        unsigned columns) {
  SmallVector<unsigned> loops;
  for (AffineExpr result : map.getResults()) {
    auto loop = dyn_cast<AffineDimExpr>(result);
    if (!loop)
      return std::nullopt;
    loops.push_back(loop.getPosition());
  }
  ArrayRef<unsigned> matrix = loops;
  if (matrix.size() == 3 && matrix.front() == 0)
    matrix = matrix.drop_front();
  if (matrix.equals({rows, columns}))
    return false;
  if (matrix.equals({columns, rows}))
    return true;
  return std::nullopt;
}

/// The generic syntax can put more ops in the body, and linalg allows some.
static bool multipliesAndAdds(Block &body) {
  auto sum = body.getTerminator()->getOperand(0).getDefiningOp<arith::AddFOp>();
  if (!sum || sum.getLhs() != body.getArgument(2) ||
      body.getOperations().size() != 3)
    return false;
  auto term = sum.getRhs().getDefiningOp<arith::MulFOp>();
  return term && term.getLhs() == body.getArgument(0) &&
         term.getRhs() == body.getArgument(1);
}

/// Whether the op adds products of two arrays to a third, all of one type.
static bool isPlainProduct(const StructuredOp &product) {
  Type element = getElementTypeOrSelf(product.operands.back());
  auto isArray = [&](Value operand) {
    return isa<MemRefType>(operand.getType()) &&
           getElementTypeOrSelf(operand) == element;
  };
  return !isOnDevice(product.op) && (element.isF32() || element.isF64()) &&
         product.operands.size() == 3 && product.inputCount == 2 &&
         llvm::all_of(product.operands, isArray) &&
         multipliesAndAdds(product.body());
}

bool kybos::ir::buildMatmul(const StructuredOp &product) {
  StringRef name = product.op->getName().stripDialect();
  if ((name != "matmul" && name != "batch_matmul") || !isPlainProduct(product))
    return false;
  ArrayRef<AffineMap> maps = product.maps;
  unsigned row = product.isParallel.size() - 3, column = row + 1,
           term = row + 2;
  std::optional<bool> left = isTransposed(maps[0], row, term);
  std::optional<bool> right = isTransposed(maps[1], term, column);
  bool isBatched =
      row == 0 || maps[0].getNumResults() == 3 || maps[1].getNumResults() == 3;
  if (!left || !right || !isBatched ||
      isTransposed(maps[2], row, column) != false)
    return false;
  LoopBuilder builder(product.op);
  MatmulOp::create(builder, product.operands[0], product.operands[1],
                   product.operands[2], Value(), *left, *right, product.isFast);
  return true;
}

/// Each axis of the image that a window slides along is indexed by
/// `output * stride + tap * dilation`. Makes symbols of the two strides and the
/// two dilations, and gives their values.
static SmallVector<int64_t> extractSteps(StructuredOp &convolution) {
  AffineMap &map = convolution.maps.front();
  SmallVector<AffineExpr> results(map.getResults());
  SmallVector<int64_t> steps(4);
  unsigned axis = 0;
  for (auto [number, result] : llvm::enumerate(results)) {
    if (isa<AffineDimExpr>(result))
      continue;
    result = getAffineConstantExpr(0, map.getContext());
    for (unsigned loop = 0; loop < map.getNumDims(); ++loop) {
      if (!map.getResult(number).isFunctionOfDim(loop))
        continue;
      SmallVector<int64_t> unit(map.getNumDims());
      unit[loop] = 1;
      unsigned symbol = axis + (convolution.isParallel[loop] ? 0 : 2);
      steps[symbol] = map.compose(unit)[number];
      result = result + getAffineDimExpr(loop, map.getContext()) *
                            getAffineSymbolExpr(symbol, map.getContext());
    }
    ++axis;
  }
  map = AffineMap::get(map.getNumDims(), 4, results, map.getContext());
  return steps;
}

static void addKernel(ModuleOp module, StringRef name,
                      StructuredOp convolution) {
  LoopBuilder builder(convolution.op);
  builder.setInsertionPointToEnd(module.getBody());
  Type i64 = builder.getI64Type();
  Type array = MemRefType::get(
      SmallVector<int64_t>(convolution.maps.back().getNumResults(),
                           ShapedType::kDynamic),
      builder.getF32Type());
  auto kernel =
      KernelOp::create(builder, name,
                       builder.getFunctionType(
                           {i64, array, array, array, i64, i64, i64, i64}, {}));
  kernel.setPrecision("fast");
  builder.setInsertionPointToStart(kernel.addEntryBlock());
  static constexpr std::array names{
      "image",        "filter",         "out", "row_stride", "column_stride",
      "row_dilation", "column_dilation"};
  for (auto [parameter, text] : llvm::zip(kernel.getParameters(), names))
    parameter.setLoc(NameLoc::get(builder.getStringAttr(text)));
  convolution.operands = Values(kernel.getParameters().take_front(3));
  for (Value step : kernel.getParameters().drop_front(3))
    convolution.symbols.push_back(
        builder.convert(step, builder.getIndexType()));
  buildItem(builder, convolution,
            builder.convert(kernel.getArgument(0), builder.getIndexType()));
  ReturnOp::create(builder, ValueRange());
}

bool kybos::ir::buildConvolution(StructuredOp convolution) {
  Operation *op = convolution.op;
  if (!llvm::is_contained({"conv_2d", "conv_2d_nchw_fchw", "conv_2d_nhwc_fhwc",
                           "conv_2d_nhwc_hwcf"},
                          op->getName().stripDialect()) ||
      !convolution.isFast || !isPlainProduct(convolution) ||
      !getElementTypeOrSelf(convolution.operands.back()).isF32())
    return false;
  SmallVector<int64_t> steps = extractSteps(convolution);
  if (llvm::any_of(steps, [](int64_t step) { return step <= 0; }))
    return false;

  std::string name = op->getName().getStringRef().str() + ".f32.fast";
  auto module = op->getParentOfType<ModuleOp>();
  if (!module.lookupSymbol(name))
    addKernel(module, name, convolution);
  LoopBuilder builder(op);
  Values arguments = convolution.operands;
  Value out = arguments.back();
  for (Value &input : llvm::drop_end(arguments))
    if (mayOverlap(input, out))
      input = builder.snapshot(input);
  Type i64 = builder.getI64Type();
  for (int64_t step : steps)
    arguments.push_back(builder.convert(builder.constant(step), i64));
  LaunchOp::create(
      builder, name, Value(),
      builder.convert(builder.product(builder.extentsOf(out)), i64), Value(),
      Value(), arguments);
  return true;
}
