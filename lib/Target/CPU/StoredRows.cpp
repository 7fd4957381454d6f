#include "StoredRows.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace kybos::ir {
namespace {

/// An index, as a constant and the other terms that are added to it.
struct Sum {
  explicit Sum(memref::StoreOp store) {
    Value index = store.getIndices().front();
    if (auto cast = index.getDefiningOp<arith::IndexCastOp>();
        cast && cast.getIn().getType().isInteger(64))
      index = cast.getIn();
    add(index, 0);
  }

  void add(Value value, unsigned depth) {
    constexpr unsigned maxDepth = 3;
    auto sum = value.getDefiningOp<arith::AddIOp>();
    if (APInt number; matchPattern(value, m_ConstantInt(&number))) {
      constant += number.getZExtValue();
    } else if (sum && depth < maxDepth) {
      add(sum.getLhs(), depth + 1);
      add(sum.getRhs(), depth + 1);
    } else {
      terms.push_back(value);
    }
  }

  SmallVector<Value> terms;
  uint64_t constant = 0;
};

bool areNeighbours(memref::StoreOp first, memref::StoreOp second) {
  if (!first || !second || first.getMemref() != second.getMemref())
    return false;
  Sum left(first), right(second);
  return left.terms == right.terms && left.constant + 1 == right.constant;
}

/// Null unless the nearest op with an effect, on that side, is a store.
memref::StoreOp storeBeside(Operation *op, bool isAfter) {
  do
    op = isAfter ? op->getNextNode() : op->getPrevNode();
  while (op && op->getNumRegions() == 0 && isMemoryEffectFree(op));
  return dyn_cast_or_null<memref::StoreOp>(op);
}

} // namespace

bool rowGoesOnAfter(memref::StoreOp store) {
  return areNeighbours(store, storeBeside(store, true));
}

SmallVector<memref::StoreOp> rowEndingAt(memref::StoreOp last) {
  SmallVector<memref::StoreOp> row{last};
  while (areNeighbours(storeBeside(row.back(), false), row.back()))
    row.push_back(storeBeside(row.back(), false));
  std::reverse(row.begin(), row.end());
  return row;
}

} // namespace kybos::ir
