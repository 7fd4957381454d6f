#include "kybos/Transforms/Collectors.h"

#include "kybos/Dialect/DTypes.h"
#include "kybos/Runtime/Formatting.h"
#include "kybos/Runtime/JournalAbi.h"

using namespace mlir;

namespace kybos::ir {

static LogicalResult checkUse(Operation *user, Value collector) {
  if (!isa<TallyAddOp, TallyDimOp, BankAppendOp>(user))
    return user->emitError(
        "a kernel cannot choose a tally or a bank at run "
        "time, or carry one through a loop; add to each in a "
        "branch of its own");
  if (isa<BankAppendOp>(user))
    return success();
  std::optional<size_t> rank = getTallyRank(collector);
  if (!rank)
    return user->emitError("only a kernel that adds to a tally can read its "
                           "shape; pass the size as a number");
  if (auto add = dyn_cast<TallyAddOp>(user);
      add && add.getIndices().size() != *rank)
    return add.emitError("this adds to a tally with ")
           << add.getIndices().size() << " indices, and another line with "
           << *rank;
  auto axes = static_cast<int64_t>(*rank);
  if (auto dim = dyn_cast<TallyDimOp>(user))
    if (int64_t axis = dim.getAxisAttr().getInt(); axis < -axes || axis >= axes)
      return dim.emitError("a tally of rank ")
             << axes << " has no axis " << axis;
  return success();
}

LogicalResult checkCollectors(KernelOp kernel) {
  for (Value parameter : kernel.getParameters())
    for (Operation *user : parameter.getUsers())
      if (isCollectorType(parameter.getType()) &&
          failed(checkUse(user, parameter)))
        return failure();
  return success();
}

std::optional<size_t> getTallyRank(Value tally) {
  for (Operation *user : tally.getUsers())
    if (auto add = dyn_cast<TallyAddOp>(user))
      return add.getIndices().size();
  return std::nullopt;
}

std::vector<Field> describeFields(BankType bank) {
  std::vector<Field> fields;
  for (auto [number, type] : llvm::enumerate(bank.getFields()))
    fields.push_back(
        {bank.getNames() ? cast<StringAttr>(bank.getNames()[number]).str() : "",
         toDType(type, type.isUnsignedInteger())});
  return fields;
}

Parameter describeCollector(std::string name, Type type,
                            std::optional<size_t> rank) {
  Parameter parameter{std::move(name), DType::F64};
  auto bank = dyn_cast<BankType>(type);
  parameter.collector = bank ? Collector::Bank : Collector::Tally;
  parameter.isWritten = bank || rank;
  if (bank)
    parameter.fields = describeFields(bank);
  else
    parameter.shape.assign(rank.value_or(0), dynamicExtent);
  return parameter;
}

SmallVector<DebugPrintOp> findPrints(Operation *kernel) {
  SmallVector<DebugPrintOp> prints;
  kernel->walk([&](DebugPrintOp print) { prints.push_back(print); });
  return prints;
}

std::vector<std::string> describePrints(KernelOp kernel) {
  std::vector<std::string> formats;
  for (DebugPrintOp print : findPrints(kernel)) {
    Pattern pattern = Pattern::parse(print.getFormat());
    for (auto [field, value] : llvm::zip(pattern.fields, print.getValues()))
      field.dtype = field.dtype.value_or(toDType(value.getType()));
    formats.push_back(pattern.str());
  }
  return formats;
}

SmallVector<Type> getJournalSlotTypes(MLIRContext *context) {
  SmallVector<Type> types(abi::JournalSlotCount, IntegerType::get(context, 64));
  types[abi::JournalMemory] =
      MemRefType::get({ShapedType::kDynamic}, IntegerType::get(context, 32));
  return types;
}

SmallVector<Type> getTallySlotTypes(MLIRContext *context, size_t rank) {
  SmallVector<Type> types = getJournalSlotTypes(context);
  types.resize(abi::TallySlotCount + rank, IntegerType::get(context, 64));
  types[abi::WindowMemory] = types[abi::JournalMemory];
  return types;
}

} // namespace kybos::ir
