#include "Group.h"

#include "kybos/Runtime/KernelAbi.h"
#include "kybos/Target/LLVM/Memory.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using kybos::abi::Failure;
using kybos::abi::NativeFrame;

namespace kybos::ir {

Group::Group(const Lanes &lanes, Value frame, bool hasMaskRegisters)
    : lanes(lanes), frame(frame), maskWidth(hasMaskRegisters ? 1 : 32) {
  ImplicitLocOpBuilder &builder = lanes.builder;
  alive = allocateOnStack(builder, builder.getI64Type(), 1);
  items = allocateOnStack(builder, builder.getI64Type(), lanes.width);
  end = loadField(builder.getI64Type(), offsetof(NativeFrame, first)) +
        loadField(builder.getI64Type(), offsetof(NativeFrame, count));
  slots = loadField(pointerType(builder), offsetof(NativeFrame, slots));
  stopAt = loadField(pointerType(builder), offsetof(NativeFrame, stopAt));
}

Expr Group::loadField(Type type, size_t offset) const {
  return loadFrom(lanes.builder, type,
                  byteAddress(lanes.builder, frame, offset));
}

Expr Group::loadSlot(size_t number, Type type) const {
  ImplicitLocOpBuilder &builder = lanes.builder;
  Value address = byteAddress(builder, slots, number * sizeof(uint64_t));
  if (isa<MemRefType>(type))
    return loadFrom(builder, pointerType(builder), address);
  return fromSlot(loadFrom(builder, builder.getI64Type(), address), type);
}

Expr Group::loadAlive() const {
  return loadFrom(lanes.builder, lanes.builder.getI64Type(), alive);
}

Expr Group::loadStop() const {
  Expr limit = loadFrom(lanes.builder, end.type(), stopAt);
  limit.value().getDefiningOp<LLVM::LoadOp>().setOrdering(
      LLVM::AtomicOrdering::monotonic);
  return limit;
}

Expr Group::loadItems() const {
  return loadFrom(lanes.builder, lanes.vectorOf(end.type()), items);
}

void Group::keepItemsBelow(Expr limit) const {
  storeTo(loadAlive() & lanes.where(loadItems() < lanes.splat(limit)), alive);
}

Expr Group::forEachVector(function_ref<Expr(Expr)> body) {
  return repeatWhile(
      {loadField(end.type(), offsetof(NativeFrame, first)),
       intConstant(lanes.builder, 1, 0)},
      [&](ArrayRef<Expr> state) {
        return (state[0] < end) & (state[0] < loadStop()) & ~state[1];
      },
      [&](ArrayRef<Expr> state) -> Exprs {
        Expr first = state[0];
        firstItem = first;
        Expr count = signedMin(end - first, lanes.width);
        storeTo(lanes.all() >> (lanes.width - count), alive);
        Expr stops = body(first);
        // Whatever killed a lane also ends the frame.
        return {
            select(equal(loadAlive(), lanes.all()), first + lanes.width, end),
            stops};
      })[0];
}

/// For each lane, how many lanes of the set are below it, as an i32. A loop
/// over the set would end in a branch that no processor can predict.
static Expr countBelowEach(const Lanes &lanes, Expr set) {
  unsigned bits = std::max(lanes.width, 16U);
  Expr numbers = lanes.numbers();
  Expr below = resizeUnsigned((numbers.like(1) << numbers) - 1, bits);
  return resizeUnsigned(
      countBits(lanes.splat(resizeUnsigned(set, bits)) & below), 32);
}

void Group::refill(Expr first, function_ref<Expr(Expr, Expr)> sweep) {
  ImplicitLocOpBuilder &builder = lanes.builder;
  firstItem.reset();
  storeTo(first.like(1),
          byteAddress(builder, frame, offsetof(NativeFrame, hasRefilled)));
  storeTo(first.like(0), alive);
  storeTo(lanes.splat(first), items);
  auto giveOutItems = [&](ArrayRef<Expr> next) {
    Expr failed = loadField(end.type(), offsetof(NativeFrame, failure) +
                                            offsetof(Failure, item));
    Expr limit = signedMin(signedMin(end, failed), loadStop());
    Expr busy = loadAlive(), free = lanes.all() ^ busy;
    Expr ranks = countBelowEach(lanes, free);
    Expr left = signedMin(signedMax(limit - next[0], 0), lanes.width);
    Expr fresh =
        free & lanes.where(ranks < lanes.splat(resizeUnsigned(left, 32)));
    storeTo(select(lanes.members(fresh),
                   lanes.splat(next[0]) + resizeUnsigned(ranks, 64),
                   loadItems()),
            items);
    storeTo(busy | fresh, alive);
    return std::pair(notEqual(busy | fresh, 0),
                     Exprs{next[0] + countBits(fresh), fresh});
  };
  repeatInPhases(builder, first, giveOutItems,
                 [&](ArrayRef<Expr> state) -> Exprs {
                   Expr ended = sweep(loadItems(), state[1]);
                   storeTo(loadAlive() & ~ended, alive);
                   // An item may go round an outer loop for ever without a trip
                   // of an inner one.
                   poll();
                   return {state[0]};
                 });
}

Expr Group::toMask(Expr condition) const {
  return lanes.usesSigns() ? lanes.where(condition)
                           : resizeSigned(lanes.splat(condition), maskWidth);
}

Expr Group::isSet(Expr mask, unsigned elementWidth) const {
  return lanes.usesSigns() ? lanes.members(mask, elementWidth) : mask < 0;
}

Expr Group::maskOrAll() const {
  return mask ? *mask : toMask(intConstant(lanes.builder, 1, 1));
}

Expr Group::liveLanes() const {
  return mask ? loadAlive() & lanes.where(isSet(*mask)) : loadAlive();
}

void Group::fail(Expr failing, int64_t site, ArrayRef<Expr> details) const {
  auto report = [&](size_t offset, Expr value) {
    storeTo(value, byteAddress(lanes.builder, frame,
                               offsetof(NativeFrame, failure) + offset));
  };
  ImplicitLocOpBuilder &builder = lanes.builder;
  Expr item, lane;
  if (firstItem) {
    lane = lowestSetBit(failing);
    item = *firstItem + lane;
    storeTo(loadAlive() & ((failing & -failing) - 1), alive);
  } else {
    Expr own = select(lanes.members(failing), loadItems(), lanes.splat(end));
    item = {builder,
            LLVM::vector_reduce_smin::create(builder, end.type(), own.value())};
    lane = lowestSetBit(lanes.where(equal(own, lanes.splat(item))));
    keepItemsBelow(item);
  }
  report(offsetof(Failure, item), item);
  report(offsetof(Failure, site), failing.like(site));
  for (auto [number, detail] : llvm::enumerate(details))
    report(offsetof(Failure, details) + number * sizeof(int64_t),
           lanes.extract(detail, lane));
}

void Group::poll() const {
  Expr stop = loadStop();
  if (firstItem)
    when(unlikely(stop <= *firstItem), [&] { storeTo(stop.like(0), alive); });
  else
    when(unlikely(stop < end), [&] { keepItemsBelow(stop); });
}

} // namespace kybos::ir
