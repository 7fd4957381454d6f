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

static Expr countBelow(Expr set, unsigned lane) {
  return countBits(set & llvm::maskTrailingOnes<uint64_t>(lane));
}

/// The same with AVX2, which permutes four words in an order that a table gives
/// for each set of them.
static Expr storePermuted(const Lanes &lanes, ConstantPool &constants,
                          ArrayRef<Value> columns, ArrayRef<Expr> words,
                          Expr live) {
  constexpr unsigned count = 4, sets = 1 << count, halves = 2 * count;
  std::string orders;
  for (unsigned set = 0; set < sets; ++set) {
    for (unsigned half = 0; half < halves; ++half)
      if ((set >> half / 2 & 1) != 0)
        orders.push_back(static_cast<char>(half));
    orders.resize(size_t{set + 1} * halves);
  }
  ImplicitLocOpBuilder &builder = lanes.builder;
  Value table = constants.addressOf(builder, orders);
  Type row = VectorType::get({halves}, builder.getI8Type());
  for (unsigned first = 0; first < lanes.width; first += count) {
    Value entry = elementAddress(table, row, (live >> first) & (sets - 1));
    Expr order = resizeUnsigned(loadFrom(builder, row, entry), 32);
    Expr place = countBelow(live, first);
    for (auto [column, word] : llvm::zip_equal(columns, words)) {
      Expr part =
          shuffle(word, word, count, [&](unsigned i) { return first + i; });
      auto permuted = LLVM::CallIntrinsicOp::create(
          builder, order.type(), builder.getStringAttr("llvm.x86.avx2.permd"),
          ValueRange{reinterpret(part, 32), order});
      storeTo({builder, permuted.getResults()},
              elementAddress(column, live.type(), place));
    }
  }
  return countBits(live);
}

/// The same in registers, with one instruction of AVX-512 for eight words.
static Expr storeCompressed(const Lanes &lanes, ArrayRef<Value> columns,
                            ArrayRef<Expr> words, Expr live) {
  ImplicitLocOpBuilder &builder = lanes.builder;
  unsigned count = std::min(lanes.width, 8U);
  Exprs isLive = split(lanes.members(live), count);
  for (auto [column, word] : llvm::zip_equal(columns, words))
    for (auto [number, part] : llvm::enumerate(split(word, count))) {
      auto compressed = LLVM::CallIntrinsicOp::create(
          builder, part.type(),
          builder.getStringAttr("llvm.experimental.vector.compress"),
          ValueRange{part, isLive[number], part});
      storeTo({builder, compressed.getResults()},
              elementAddress(column, live.type(),
                             countBelow(live, number * count)));
    }
  return countBits(live);
}

static void drain(ImplicitLocOpBuilder &builder, Value journal) {
  Value callee =
      loadFrom(builder, pointerType(builder),
               byteAddress(builder, journal, offsetof(abi::Journal, drain)));
  auto type = LLVM::LLVMFunctionType::get(
      LLVM::LLVMVoidType::get(builder.getContext()), {journal.getType()});
  LLVM::CallOp::create(builder, type, ValueRange{callee, journal});
}

/// `store` gets the free end of each column, and gives how many entries it has
/// made. It may store past them, as the journal has room for a whole vector.
static void append(Value journal, Expr capacity, size_t words,
                   function_ref<Expr(ArrayRef<Value>)> store) {
  ImplicitLocOpBuilder &builder = capacity.builder();
  Value counter = byteAddress(builder, journal, offsetof(abi::Journal, count));
  Expr count =
      resizeUnsigned(loadFrom(builder, builder.getI32Type(), counter), 64);
  Value column = elementAddress(
      byteAddress(builder, journal, sizeof(abi::Journal)), count.type(), count);
  SmallVector<Value> columns;
  while (columns.size() < words) {
    columns.push_back(column);
    column = elementAddress(column, count.type(), capacity);
  }
  count = count + store(columns);
  storeTo(resizeUnsigned(count, 32), counter);
  when(unlikely(count + abi::widestVector > capacity),
       [&] { drain(builder, journal); });
}

static void write(const Lanes &lanes, ConstantPool &constants, Value journal,
                  Expr capacity, ArrayRef<Expr> words, Expr live) {
  Exprs vectors = llvm::map_to_vector<4>(
      words, [&](Expr word) { return lanes.splat(word); });
  append(journal, capacity, words.size(), [&](ArrayRef<Value> columns) {
    auto storeAll = [&] {
      for (auto [vector, place] : llvm::zip_equal(vectors, columns))
        storeTo(vector, place);
      return Exprs{live.like(lanes.width)};
    };
    auto storeLive = [&] {
      if (lanes.registerBits == 512 && lanes.width > 1)
        return Exprs{storeCompressed(lanes, columns, vectors, live)};
      if (lanes.usesSigns())
        return Exprs{storePermuted(lanes, constants, columns, vectors, live)};
      storeAll();
      return Exprs{closeGaps(columns, live)};
    };
    return branch(equal(live, lanes.all()), storeAll, storeLive).front();
  });
}

void lowerLoneEntry(JournalWriteOp entry, LaneValues &values, Expr live) {
  ValueRange words = entry.getWords();
  append(values.get(entry.getJournal()), values.get(entry.getCapacity()),
         words.size(), [&](ArrayRef<Value> columns) {
           for (auto [word, place] : llvm::zip_equal(words, columns))
             storeTo(values.get(word), place);
           return resizeUnsigned(notEqual(live, 0), 64);
         });
}

void lowerJournalOp(JournalWriteOp entry, const Lanes &lanes,
                    LaneValues &values, ConstantPool &constants, Expr live) {
  write(lanes, constants, values.get(entry.getJournal()),
        values.get(entry.getCapacity()),
        llvm::map_to_vector(entry.getWords(),
                            [&](Value word) { return values.get(word); }),
        live);
}

void lowerJournalOp(JournalAddOp add, const Lanes &lanes, LaneValues &values,
                    ConstantPool &constants, Expr live) {
  Expr key = values.getVector(add.getCell()) << abi::bandBits |
             values.getVector(add.getBand());
  write(lanes, constants, values.get(add.getJournal()),
        values.get(add.getCapacity()),
        {key, values.get(add.getLow()), values.get(add.getHigh())}, live);
}

} // namespace kybos::ir
