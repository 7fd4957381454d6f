// The only file that includes linalg's headers, which are slow to compile.

#include "kybos/Transforms/Passes.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace kybos::ir {
#define GEN_PASS_DEF_CONVERTLINALG
#include "kybos/Transforms/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

static constexpr StringLiteral precisionAttrName = "kybos.precision";

void kybos::ir::registerLinalg(DialectRegistry &registry) {
  registry.insert<linalg::LinalgDialect>();
}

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

static LogicalResult checkOperands(linalg::LinalgOp product) {
  if (product->getParentOfType<KernelOp>())
    return product.emitOpError(
        "runs on the host and cannot be used in a kernel");
  Type element = getElementTypeOrSelf(product->getOperand(0));
  for (Type type : product->getOperandTypes())
    if (!isArrayType(type) || !isa<FloatType>(element) ||
        getElementTypeOrSelf(type) != element)
      return product.emitOpError(
                 "needs memrefs that are all of f32 or all of f64, not ")
             << product->getOperandTypes();
  if (product->getNumOperands() != 3 || !multipliesAndAdds(*product.getBlock()))
    return product.emitOpError("must have its usual body");
  return success();
}

static LogicalResult convert(linalg::LinalgOp product) {
  if (failed(checkOperands(product)))
    return failure();
  OpBuilder builder(product);
  Attribute precision = product->getAttr(precisionAttrName);
  bool isFast = precision == builder.getStringAttr("fast");
  if (precision && !isFast && precision != builder.getStringAttr("exact"))
    return product.emitOpError("has the precision ")
           << precision << ", which is neither \"exact\" nor \"fast\"";

  SmallVector<AffineMap> maps = product.getIndexingMapsArray();
  unsigned row = product.getNumLoops() - 3, column = row + 1, term = row + 2;
  std::optional<bool> left = isTransposed(maps[0], row, term);
  std::optional<bool> right = isTransposed(maps[1], term, column);
  bool isBatched =
      row == 0 || maps[0].getNumResults() == 3 || maps[1].getNumResults() == 3;
  if (!left || !right || !isBatched ||
      isTransposed(maps[2], row, column) != false)
    return product.emitOpError("may only transpose its factors, and leave out "
                               "the batch axis of one");

  MatmulOp::create(builder, product.getLoc(), product->getOperand(0),
                   product->getOperand(1), product->getOperand(2), Value(),
                   *left, *right, isFast);
  product->erase();
  return success();
}

namespace {
struct ConvertLinalgPass
    : kybos::ir::impl::ConvertLinalgBase<ConvertLinalgPass> {
  void runOnOperation() override {
    if (!getContext().getLoadedDialect<linalg::LinalgDialect>())
      return markAllAnalysesPreserved();
    getOperation().walk([&](Operation *op) {
      if (isa<linalg::MatmulOp, linalg::BatchMatmulOp>(op) &&
          failed(convert(cast<linalg::LinalgOp>(op))))
        signalPassFailure();
    });
  }
};
} // namespace
