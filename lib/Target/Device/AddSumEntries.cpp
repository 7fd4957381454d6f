#include "Accumulator.h"
#include "kybos/Dialect/DTypes.h"
#include "kybos/Library/Effects.h"
#include "kybos/Runtime/DeviceAbi.h"
#include "kybos/Target/Device/Passes.h"

#include <set>

namespace kybos::ir {
#define GEN_PASS_DEF_ADDSUMENTRIES
#include "kybos/Target/Device/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;
using kybos::DType;
namespace deviceAbi = kybos::abi;

static void forEachStep(Expr begin, Expr end, Expr step,
                        function_ref<void(Expr)> body) {
  repeatWhile(
      begin, [&](ArrayRef<Expr> state) { return state[0] < end; },
      [&](ArrayRef<Expr> state) {
        body(state[0]);
        return Exprs{state[0] + step};
      });
}

/// The body of an entry, whose arguments are those of abi::SumArgument.
static void accumulate(const Accumulator &accumulator, Expr workItem,
                       ArrayRef<Expr> in) {
  using namespace deviceAbi;
  ImplicitLocOpBuilder &builder = workItem.builder();
  FlatMemory own = FlatMemory::local(builder, 64, accumulator.words);
  Expr first = resizeUnsigned(workItem, 64);
  auto forEachWord = [&](function_ref<void(Expr)> body) {
    Exprs range{first.like(0), first.like(accumulator.words), first.like(1)};
    forEachStep(range[0], range[1], range[2], body);
  };
  when(first < in[WorkItemsArgument], [&] {
    forEachWord([&](Expr index) { own.store(index, index.like(0)); });
    forEachStep(
        first, in[ValueCountArgument], in[WorkItemsArgument], [&](Expr index) {
          accumulator.add(own, FlatMemory(in[ValuesArgument]).load(index));
        });
    Expr totals = resizeUnsigned(in[CopiesArgument] * in[ColumnsArgument], 32);
    Expr number(builder, arith::RemUIOp::create(builder, workItem.value(),
                                                totals.value()));
    Expr start = resizeUnsigned(number, 64) * accumulator.words;
    forEachWord([&](Expr index) {
      Expr word = own.load(index);
      when(notEqual(word, 0), [&] {
        FlatMemory(in[TotalsArgument])
            .atomically(accumulator.merge, start + index, word);
      });
    });
  });
}

static void addSumEntry(ImplicitLocOpBuilder &builder, DType dtype) {
  using namespace deviceAbi;
  SmallVector<Type> types(SumArgumentCount, builder.getI64Type());
  types[TotalsArgument] = FlatMemory::type(builder, 64);
  types[ValuesArgument] = FlatMemory::type(builder, 8 * kybos::sizeOf(dtype));
  types.insert(types.begin(), builder.getI32Type());
  auto entry = func::FuncOp::create(builder, sumEntry(dtype),
                                    builder.getFunctionType(types, {}));
  entry->setAttr(entryAttrName, builder.getUnitAttr());
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(entry.addEntryBlock());

  Exprs in = wrap(builder, entry.getArguments().drop_front());
  accumulate(exactSumOf(dtype, notEqual(in[SquaresArgument], 0)),
             {builder, entry.getArgument(0)}, in);
  func::ReturnOp::create(builder);
}

namespace {
struct AddSumEntriesPass
    : kybos::ir::impl::AddSumEntriesBase<AddSumEntriesPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    std::set<DType> dtypes;
    for (auto kernel : module.getOps<func::FuncOp>())
      if (auto results = kernel->getAttrOfType<ArrayAttr>(resultsAttrName))
        for (Type type : results.getAsValueRange<TypeAttr>())
          dtypes.insert(toDType(type, type.isUnsignedInteger()));
    auto builder =
        ImplicitLocOpBuilder::atBlockEnd(module.getLoc(), module.getBody());
    for (DType dtype : dtypes)
      addSumEntry(builder, dtype);
  }
};
} // namespace
