#include "Destinations.h"

#include "../Rules.h"
#include "kybos/Library/Effects.h"
#include "kybos/Transforms/Arrays.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace kybos::ir {

Value addParameter(KernelOp kernel, Type type, const Twine &name) {
  unsigned position = kernel.getNumArguments();
  // Only a function whose type cannot change fails here.
  (void)kernel.insertArgument(
      position, type, {},
      NameLoc::get(StringAttr::get(kernel.getContext(), name),
                   kernel.getLoc()));
  return kernel.getArgument(position);
}

static Value withoutCast(Value index) {
  auto cast = index.getDefiningOp<arith::IndexCastOp>();
  return cast && cast.getIn().getType().isInteger(64) ? cast.getIn() : index;
}

Destination::Kind Destination::choose(BlockArgument input) {
  auto type = dyn_cast<MemRefType>(input.getType());
  if (!type || type.getRank() == 0)
    return Kind::Tally;
  Value item = input.getOwner()->getArgument(0);
  for (Operation *user : getArrayUsers(input))
    if (auto load = dyn_cast<memref::LoadOp>(user);
        load && withoutCast(load.getIndices().front()) != item)
      return Kind::Tally;
  return type.getRank() == 1 ? Kind::Result : Kind::Rows;
}

Destination::Destination(BlockArgument input, Kind kind,
                         ImplicitLocOpBuilder &builder, Value sweep)
    : input(input), kind(kind), builder(builder),
      top(builder.getInsertionBlock()), sweep(sweep) {
  if (kind == Kind::Result)
    return;
  Type type = TallyType::get(input.getContext());
  if (kind == Kind::Rows)
    type = cast<MemRefType>(input.getType())
               .clone(derivativeType(getElementTypeOrSelf(input)));
  parameter = addParameter(cast<KernelOp>(input.getOwner()->getParentOp()),
                           type, getParameterName(input) + ".gradient");
}

void Destination::write(ArrayRef<Expr> indices, Expr adjoint) {
  if (kind == Kind::Rows) {
    SmallVector<Value> element = llvm::map_to_vector(indices, toIndex);
    Expr sum(builder, memref::LoadOp::create(builder, parameter, element));
    memref::StoreOp::create(builder, sum + adjoint, parameter, element);
    return;
  }
  SmallVector<Value> bin = unwrap(indices);
  if (sweep)
    bin.insert(bin.begin(), sweep);
  TallyAddOp::create(builder, adjoint.value(), parameter, bin);
}

void Destination::add(ValueRange indices, Expr adjoint) {
  std::vector<int64_t> constants;
  for (Value index : indices)
    if (std::optional<int64_t> known = getConstantIntValue(withoutCast(index)))
      constants.push_back(*known);
  if (kind != Kind::Result && constants.size() != indices.size())
    return write(llvm::map_to_vector(
                     indices, [&](Value x) { return fromIndex(builder, x); }),
                 adjoint);

  Value &sum = sums[constants];
  if (!sum) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(top);
    sum =
        memref::AllocaOp::create(builder, MemRefType::get({}, adjoint.type()));
  }
  Expr earlier(builder, memref::LoadOp::create(builder, sum));
  memref::StoreOp::create(builder, earlier + adjoint, sum);
}

Value Destination::finish() {
  Type type = getElementTypeOrSelf(input);
  if (kind == Kind::Result) {
    if (sums.empty())
      return zeroOf(builder, type);
    Value sum = memref::LoadOp::create(builder, sums.begin()->second);
    return sum.getType() == type ? sum
                                 : arith::TruncFOp::create(builder, type, sum);
  }
  for (auto &entry : sums) {
    Expr sum(builder, memref::LoadOp::create(builder, entry.second));
    Exprs indices;
    for (int64_t index : entry.first)
      indices.push_back(intConstant(builder, 64, index));
    // An element that the item never read need not exist.
    when(notEqual(sum, 0), [&] { write(indices, sum); });
  }
  return {};
}

} // namespace kybos::ir
