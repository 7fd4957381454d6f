#include "Journals.h"

#include "kybos/Library/Effects.h"
#include "kybos/Runtime/JournalAbi.h"
#include "kybos/Transforms/Arrays.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace kybos::ir {

namespace {

/// A number as a signed integer of two words, in the units of a band.
struct Addend {
  Expr isNonZero;
  Expr band;
  Expr low;
  Expr high;
};

} // namespace

static Addend splitInteger(Expr integer, bool isSigned) {
  constexpr int shift = -abi::lowestExponent - 64 * int{abi::integerBand};
  Expr wide =
      isSigned ? resizeSigned(integer, 64) : resizeUnsigned(integer, 64);
  return {notEqual(wide, 0), wide.like(abi::integerBand), wide << shift,
          isSigned ? shiftRightSigned(wide, 64 - shift) : wide >> (64 - shift)};
}

/// It uses only integers, so an f32 needs no f64 on the device.
static Addend splitFloat(Expr number) {
  constexpr int wideFraction = 52;
  bool isWide = number.width() == 64;
  int fractionBits = isWide ? wideFraction : 23, bias = isWide ? 1023 : 127;
  uint64_t one = uint64_t{1} << fractionBits;
  Expr bits = resizeSigned(toBits(number), 64);
  Expr exponent = (bits >> fractionBits) & (2 * bias + 1);
  Expr fraction = bits & (one - 1);
  Expr magnitude = select(equal(exponent, 0), fraction, fraction | one);
  // Equal values of both types then fall in the same band.
  if (!isWide)
    magnitude = magnitude << (wideFraction - fractionBits);
  // The complement of a negative integer has no sign, which AVX2 cannot shift.
  Expr sign = shiftRightSigned(bits, 63), complement = magnitude + sign;

  Expr place =
      signedMax(exponent, 1) + (-bias - wideFraction - abi::lowestExponent);
  Expr shift = place & 63;
  return {notEqual(magnitude, 0),
          select(equal(exponent, 2 * bias + 1), place.like(abi::nonFiniteBand),
                 place >> 6),
          (complement ^ sign) << shift,
          ((complement >> 1) >> (shift ^ 63)) ^ sign};
}

/// `ifSeveral`, unless the tally has no batches and so can spare the work.
static Expr byBatches(Expr batches, Expr ifOne,
                      function_ref<Expr()> ifSeveral) {
  return branch(
             equal(batches, 1), [&] { return Exprs{ifOne}; },
             [&] { return Exprs{ifSeveral()}; })
      .front();
}

/// A division would cost more than the addition itself.
static Expr batchOf(Expr item, Expr batches) {
  return branch(
             equal(batches & (batches - 1), 0),
             [&] { return Exprs{item & (batches - 1)}; },
             [&] {
               return Exprs{{item.builder(), arith::RemUIOp::create(
                                                 item.builder(), item.value(),
                                                 batches.value())}};
             })
      .front();
}

static ValueRange addSlots(Block &body, TypeRange types) {
  SmallVector<Location> places(types.size(), body.getParentOp()->getLoc());
  body.addArguments(types, places);
  return body.getArguments().take_back(types.size());
}

static void lowerAdd(TallyAddOp add, const ArrayLayout &bins, Value batch,
                     ValueRange slots) {
  ImplicitLocOpBuilder builder(add.getLoc(), add);
  Expr bin = bins.locate(
      builder, llvm::map_to_vector(add.getIndices(), [&](Value index) {
        return toIndex({builder, index});
      }));
  Expr batches(builder, slots[abi::Batches]);
  Expr cell = byBatches(batches, bin,
                        [&] { return bin * batches + Expr(builder, batch); });
  Expr value(builder, add.getValue());
  Addend addend = value.isFloat() ? splitFloat(value)
                                  : splitInteger(value, !add.getIsUnsigned() &&
                                                            value.width() > 1);
  when(addend.isNonZero, [&] {
    JournalAddOp::create(builder, addend.low, addend.high, cell, addend.band,
                         slots[abi::JournalMemory], slots[abi::JournalCapacity],
                         slots[abi::WindowMemory], slots[abi::FirstWindowBand],
                         slots[abi::WindowBands]);
  });
}

static void flattenTally(BlockArgument tally, Block &body) {
  size_t rank = getTallyRank(tally).value_or(0);
  ValueRange slots =
      addSlots(body, getTallySlotTypes(tally.getContext(), rank));
  ImplicitLocOpBuilder builder(body.getParentOp()->getLoc(), &body,
                               body.begin());
  Expr item(builder, body.getArgument(0)),
      batches(builder, slots[abi::Batches]);
  Expr zero = item.like(0), stride = item.like(1);
  Expr batch = byBatches(batches, zero, [&] { return batchOf(item, batches); });
  ArrayLayout bins{"`" + getParameterName(tally) + "`", zero,
                   slots.take_back(rank)};
  for (Value extent : llvm::reverse(bins.extents)) {
    bins.strides.insert(bins.strides.begin(), stride);
    stride = stride * Expr(builder, extent);
  }

  for (Operation *user : llvm::make_early_inc_range(tally.getUsers())) {
    if (auto dim = dyn_cast<TallyDimOp>(user))
      dim.replaceAllUsesWith(bins.extents[(dim.getAxis() + rank) % rank]);
    else
      lowerAdd(cast<TallyAddOp>(user), bins, batch, slots);
    user->erase();
  }
}

/// Replaces `op` by an entry of the item and the values' bits.
static void replaceByEntry(Operation *op, Value item, ValueRange values,
                           ValueRange slots) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  SmallVector<Value> words{item};
  for (Expr value : wrap(builder, values))
    words.push_back(
        resizeUnsigned(value.isFloat() ? toBits(value) : value, 64));
  JournalWriteOp::create(builder, words, slots[abi::JournalMemory],
                         slots[abi::JournalCapacity]);
  op->erase();
}

void flattenCollector(BlockArgument parameter, Block &body) {
  if (isa<TallyType>(parameter.getType()))
    return flattenTally(parameter, body);
  ValueRange slots =
      addSlots(body, getJournalSlotTypes(parameter.getContext()));
  for (Operation *user : llvm::make_early_inc_range(parameter.getUsers()))
    replaceByEntry(user, body.getArgument(0),
                   cast<BankAppendOp>(user).getValues(), slots);
}

void flattenPrints(Block &body) {
  SmallVector<DebugPrintOp> prints = findPrints(body.getParentOp());
  if (prints.empty())
    return;
  ValueRange slots =
      addSlots(body, getJournalSlotTypes(prints[0].getContext()));
  for (auto [number, print] : llvm::enumerate(prints)) {
    ImplicitLocOpBuilder builder(print.getLoc(), print);
    SmallVector<Value> values{intConstant(builder, 64, number)};
    llvm::append_range(values, print.getValues());
    replaceByEntry(print, body.getArgument(0), values, slots);
  }
}

} // namespace kybos::ir
