#include "Journals.h"

#include "kybos/Runtime/JournalAbi.h"
#include "kybos/Runtime/KernelAbi.h"
#include "kybos/Target/LLVM/Memory.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace kybos::ir {

/// Moves the live lanes' words to the front, and gives how many there are.
static Expr closeGaps(ArrayRef<Value> columns, Expr live) {
  Type i64 = live.type();
  return repeatWhile(
      {live, live.like(0)},
      [](ArrayRef<Expr> state) { return notEqual(state[0], 0); },
      [&](ArrayRef<Expr> state) -> Exprs {
        Expr left = state[0], lane = lowestSetBit(left);
        for (Value column : columns)
          storeTo(loadElements(column, i64, lane),
                  elementAddress(column, i64, state[1]));
        return {left & (left - 1), state[1] + 1};
      })[1];
}

static void drain(ImplicitLocOpBuilder &builder, Value journal) {
  Value callee =
      loadFrom(builder, pointerType(builder),
               byteAddress(builder, journal, offsetof(abi::Journal, drain)));
  auto type = LLVM::LLVMFunctionType::get(
      LLVM::LLVMVoidType::get(builder.getContext()), {journal.getType()});
  LLVM::CallOp::create(builder, type, ValueRange{callee, journal});
}

/// Every lane is stored, as the journal has room for a whole vector.
static void write(const Lanes &lanes, Value journal, Expr capacity,
                  ArrayRef<Expr> words, Expr live) {
  ImplicitLocOpBuilder &builder = lanes.builder;
  Value counter = byteAddress(builder, journal, offsetof(abi::Journal, count));
  Expr count =
      resizeUnsigned(loadFrom(builder, builder.getI32Type(), counter), 64);
  Value column = elementAddress(
      byteAddress(builder, journal, sizeof(abi::Journal)), count.type(), count);
  SmallVector<Value> columns;
  for (Expr word : words) {
    storeTo(lanes.splat(word), column);
    columns.push_back(column);
    column = elementAddress(column, count.type(), capacity);
  }
  count = count + branch(
                      equal(live, lanes.all()),
                      [&] { return Exprs{count.like(lanes.width)}; },
                      [&] { return Exprs{closeGaps(columns, live)}; })
                      .front();
  storeTo(resizeUnsigned(count, 32), counter);
  when(unlikely(count + abi::widestVector > capacity),
       [&] { drain(builder, journal); });
}

void lowerJournalOp(JournalWriteOp entry, const Lanes &lanes,
                    LaneValues &values, Expr live) {
  write(lanes, values.get(entry.getJournal()), values.get(entry.getCapacity()),
        llvm::map_to_vector(entry.getWords(),
                            [&](Value word) { return values.get(word); }),
        live);
}

void lowerJournalOp(JournalAddOp add, const Lanes &lanes, LaneValues &values,
                    Expr live) {
  Expr key = values.getVector(add.getCell()) << abi::bandBits |
             values.getVector(add.getBand());
  write(lanes, values.get(add.getJournal()), values.get(add.getCapacity()),
        {key, values.get(add.getLow()), values.get(add.getHigh())}, live);
}

} // namespace kybos::ir
