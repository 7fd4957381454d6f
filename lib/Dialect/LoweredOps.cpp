#include "kybos/Dialect/Dialect.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace kybos::ir;

LogicalResult LookupOp::verify() {
  auto table = dyn_cast<DenseIntOrFPElementsAttr>(getTable());
  if (!table || table.empty())
    return emitOpError("needs a dense table with at least one element");
  if (table.getElementType() != getType())
    return emitOpError("reads ")
           << getType() << " from a table of " << table.getElementType();
  return success();
}

OpFoldResult LookupOp::fold(FoldAdaptor adaptor) {
  auto index = dyn_cast_or_null<IntegerAttr>(adaptor.getIndex());
  if (!index)
    return {};
  uint64_t last = getTable().getNumElements() - 1;
  return getTable()
      .getValues<Attribute>()[index.getValue().getLimitedValue(last)];
}

LogicalResult PositionOp::fold(FoldAdaptor adaptor,
                               SmallVectorImpl<OpFoldResult> &results) {
  auto index = dyn_cast_or_null<IntegerAttr>(adaptor.getIndex());
  auto extent = dyn_cast_or_null<IntegerAttr>(adaptor.getExtent());
  if (!index || !extent)
    return failure();
  APInt position = index.getValue();
  if (position.isNegative())
    position += extent.getValue();
  bool inRange = position.ult(extent.getValue());
  Builder builder(getContext());
  results.push_back(
      builder.getI64IntegerAttr(inRange ? position.getSExtValue() : 0));
  results.push_back(builder.getBoolAttr(inRange));
  return success();
}

LogicalResult StoreRunOp::verify() {
  if (!llvm::is_contained({1U, 2U, 4U, 8U}, getValues().size()))
    return emitOpError("must store one, two, four or eight values");
  Type element = getMemory().getType().getElementType();
  for (Type type : getValues().getTypes())
    if (type != element)
      return emitOpError("stores ") << type << " into memory of " << element;
  return success();
}
