#include "Accumulator.h"
#include "Workgroup.h"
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

namespace {

struct Held {
  Expr window;
  Exprs words;
};

/// The body of an entry, whose arguments are those of abi::SumArgument.
class SumEntry {
public:
  SumEntry(Accumulator accumulator, Expr workItem, ArrayRef<Expr> in)
      : accumulator(std::move(accumulator)), workItem(workItem), in(in) {
    Expr totals = resizeUnsigned(
        in[deviceAbi::CopiesArgument] * in[deviceAbi::ColumnsArgument], 32);
    total = resizeUnsigned(remainderOf(workItem, totals), 64) *
            this->accumulator.words;
  }

  Held addValues() const {
    using namespace deviceAbi;
    Expr first = resizeUnsigned(workItem, 64), zero = first.like(0);
    Expr end =
        select(first < in[WorkItemsArgument], in[ValueCountArgument], zero);
    Exprs zeros(accumulator.held, zero), start{first, zero};
    start.append(zeros);
    Exprs last = repeatWhile(
        start, [&](ArrayRef<Expr> state) { return state[0] < end; },
        [&](ArrayRef<Expr> state) {
          Held held{state[1], Exprs(state.drop_front(2))};
          Expr bits = FlatMemory(in[ValuesArgument]).load(state[0]);
          Expr window = accumulator.windowFor(bits, held.window);
          Exprs words = branch(
              equal(window, held.window), [&] { return held.words; },
              [&] {
                publish(held);
                return zeros;
              });
          Exprs next{state[0] + in[WorkItemsArgument], window};
          next.append(accumulator.add(words, bits, window));
          return next;
        });
    return {last[1], Exprs(ArrayRef(last).drop_front(2))};
  }

  void publish(const Held &held) const {
    for (auto [number, word] : llvm::enumerate(held.words))
      publishWord(held.window, word.like(number), word);
  }

  /// Where the columns are few, each has many work items in a group, and most
  /// of those hold the window of its first. One work item then adds up each
  /// word of that window, and makes the group's only atomic for it.
  void publishTogether(const Held &held) const {
    ImplicitLocOpBuilder &builder = workItem.builder();
    constexpr unsigned size = deviceAbi::workgroupSize;
    // An odd distance puts different words in different banks.
    constexpr unsigned row = size + 1;
    Type i64 = builder.getI64Type();
    FlatMemory windows = sharedMemory(builder, i64, size);
    FlatMemory words =
        sharedMemory(builder, i64, int64_t{accumulator.held} * row);
    Expr columns = in[deviceAbi::ColumnsArgument];
    Expr adders = columns * accumulator.held;

    auto merge = [&] {
      Expr narrow = workItem & (size - 1), place = resizeUnsigned(narrow, 64);
      Expr width = resizeUnsigned(columns, 32);
      Expr leader = resizeUnsigned(remainderOf(narrow, width), 64);
      windows.store(place, held.window);
      barrier(builder);
      Expr window = windows.load(leader), agrees = equal(window, held.window);
      when(~agrees, [&] { publish(held); });
      for (auto [number, word] : llvm::enumerate(held.words))
        words.store(place + number * row, select(agrees, word, word.like(0)));
      barrier(builder);
      when(place < adders, [&] {
        Expr number = resizeUnsigned(quotientOf(narrow, width), 64);
        Exprs last = repeatWhile(
            {leader, leader.like(0)},
            [&](ArrayRef<Expr> state) { return state[0] < size; },
            [&](ArrayRef<Expr> state) {
              return Exprs{state[0] + columns,
                           state[1] + words.load(number * row + state[0])};
            });
        publishWord(window, number, last[1]);
      });
    };
    either(adders <= size, merge, [&] { publish(held); });
  }

private:
  void publishWord(Expr window, Expr number, Expr word) const {
    when(notEqual(word, 0), [&] {
      FlatMemory(in[deviceAbi::TotalsArgument])
          .atomically(arith::AtomicRMWKind::addi,
                      total + accumulator.placeOf(window, number), word);
    });
  }

  Accumulator accumulator;
  Expr workItem;
  ArrayRef<Expr> in;
  /// Where this work item's total starts.
  Expr total;
};

} // namespace

static void addSumEntry(ImplicitLocOpBuilder &builder, DType dtype,
                        bool mergesInWorkgroups) {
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
  SumEntry body(exactSumOf(dtype, notEqual(in[SquaresArgument], 0)),
                {builder, entry.getArgument(0)}, in);
  Held held = body.addValues();
  if (mergesInWorkgroups)
    body.publishTogether(held);
  else
    body.publish(held);
  func::ReturnOp::create(builder);
}

namespace {
struct AddSumEntriesPass
    : kybos::ir::impl::AddSumEntriesBase<AddSumEntriesPass> {
  using Base::Base;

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
      addSumEntry(builder, dtype, mergesInWorkgroups);
    if (mergesInWorkgroups && !dtypes.empty())
      declareBarrier(module);
  }
};
} // namespace
