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

Expr Group::isWanted(Expr item) const {
  Expr limit = loadFrom(lanes.builder, item.type(), stopAt);
  limit.value().getDefiningOp<LLVM::LoadOp>().setOrdering(
      LLVM::AtomicOrdering::monotonic);
  return item < limit;
}

void Group::forEachVector(function_ref<void(Expr)> body) {
  Type i64 = lanes.builder.getI64Type();
  Expr begin = loadField(i64, offsetof(NativeFrame, first));
  Expr end = begin + loadField(i64, offsetof(NativeFrame, count));
  repeatWhile(
      begin,
      [&](ArrayRef<Expr> item) { return (item[0] < end) & isWanted(item[0]); },
      [&](ArrayRef<Expr> item) -> Exprs {
        firstItem = item[0];
        Expr count = signedMin(end - firstItem, lanes.width);
        storeTo(lanes.all() >> (lanes.width - count), alive);
        body(firstItem);
        // Whatever killed a lane also ends the frame.
        return {select(equal(loadAlive(), lanes.all()), firstItem + lanes.width,
                       end)};
      });
}

Expr Group::toMask(Expr condition) const {
  return resizeSigned(condition, maskWidth);
}

Expr Group::maskOrAll() const {
  return mask ? *mask
              : lanes.splat(intConstant(lanes.builder, maskWidth, ~0ULL));
}

Expr Group::liveLanes() const {
  return mask ? loadAlive() & lanes.where(isSet(*mask)) : loadAlive();
}

void Group::fail(Expr failing, int64_t site, ArrayRef<Expr> details) const {
  auto report = [&](size_t offset, Expr value) {
    storeTo(value, byteAddress(lanes.builder, frame,
                               offsetof(NativeFrame, failure) + offset));
  };
  Expr lowest = failing & -failing;
  report(offsetof(Failure, item), firstItem + lowestSetBit(failing));
  report(offsetof(Failure, site), failing.like(site));
  if (!details.empty())
    lanes.forEach(lowest, details, [&](ArrayRef<Expr> elements) {
      for (auto [number, detail] : llvm::enumerate(elements))
        report(offsetof(Failure, details) + number * sizeof(int64_t), detail);
    });
  storeTo(loadAlive() & (lowest - 1), alive);
}

void Group::poll() const {
  storeTo(loadAlive() & resizeSigned(isWanted(firstItem), 64), alive);
}

} // namespace kybos::ir
