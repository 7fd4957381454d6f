#include "kybos/Target/LLVM/Memory.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace kybos::ir {

static unsigned alignmentOf(Type type) {
  Type element = getElementTypeOrSelf(type);
  return element.isIntOrFloat()
             ? llvm::divideCeil(element.getIntOrFloatBitWidth(), 8)
             : 8;
}

Type pointerType(Builder &builder) {
  return LLVM::LLVMPointerType::get(builder.getContext());
}

Value elementAddress(Value memory, Type element, Expr index) {
  Type type = pointerType(index.builder());
  if (auto vector = dyn_cast<VectorType>(index.type()))
    type = vector.clone(type);
  return LLVM::GEPOp::create(index.builder(), type, element, memory,
                             ValueRange{index.value()});
}

Value byteAddress(ImplicitLocOpBuilder &builder, Value memory, size_t offset) {
  return elementAddress(memory, builder.getI8Type(),
                        intConstant(builder, 64, offset));
}

Expr loadFrom(ImplicitLocOpBuilder &builder, Type type, Value address) {
  return {builder,
          LLVM::LoadOp::create(builder, type, address, alignmentOf(type))};
}

void storeTo(Expr value, Value address) {
  LLVM::StoreOp::create(value.builder(), value.value(), address,
                        alignmentOf(value.type()));
}

Expr loadElements(Value memory, Type element, Expr index) {
  ImplicitLocOpBuilder &builder = index.builder();
  Value address = elementAddress(memory, element, index);
  auto lanes = dyn_cast<VectorType>(index.type());
  if (!lanes)
    return loadFrom(builder, element, address);
  Value everyLane = intConstant(builder, lanes.clone(builder.getI1Type()), 1);
  return {builder, LLVM::masked_gather::create(builder, lanes.clone(element),
                                               address, everyLane, ValueRange(),
                                               alignmentOf(element))};
}

Value allocateOnStack(ImplicitLocOpBuilder &builder, Type element,
                      int64_t count) {
  constexpr unsigned cacheLine = 64;
  return LLVM::AllocaOp::create(builder, pointerType(builder),
                                LLVM::LLVMArrayType::get(element, count),
                                intConstant(builder, 64, 1), cacheLine);
}

Expr toSlot(Expr scalar) {
  return resizeUnsigned(scalar.isFloat() ? toBits(scalar) : scalar, 64);
}

Expr fromSlot(Expr slot, Type type) {
  Expr bits = resizeUnsigned(slot, type.getIntOrFloatBitWidth());
  return isa<FloatType>(type) ? fromBits(bits) : bits;
}

Value ConstantPool::addressOf(ImplicitLocOpBuilder &builder, Attribute data,
                              Type element, size_t count) {
  StringAttr &name = names[data];
  if (!name) {
    auto top = OpBuilder::atBlockBegin(module.getBody());
    // Left unsaid, LLVM would assume this much in a load of several elements,
    // while its PTX would declare only an element's.
    constexpr uint64_t alignment = 16;
    auto global = LLVM::GlobalOp::create(
        top, builder.getLoc(), LLVM::LLVMArrayType::get(element, count),
        /*isConstant=*/true, LLVM::Linkage::Private, "", data, alignment);
    unsigned number = names.size();
    do
      name = builder.getStringAttr("constant." + Twine(number++));
    while (module.lookupSymbol(name));
    global.setSymNameAttr(name);
  }
  return LLVM::AddressOfOp::create(builder, pointerType(builder),
                                   name.getValue());
}

Value ConstantPool::addressOf(ImplicitLocOpBuilder &builder, StringRef text) {
  return addressOf(builder, builder.getStringAttr(text), builder.getI8Type(),
                   text.size());
}

Expr ConstantPool::read(LookupOp lookup, Expr index) {
  ImplicitLocOpBuilder &builder = index.builder();
  auto table = cast<DenseElementsAttr>(lookup.getTable());
  size_t size = table.getNumElements();
  table = table.reshape(table.getType().clone({table.getNumElements()}));
  bool holdsBools = lookup.getType().isInteger(1);
  if (holdsBools)
    table = table.mapValues(builder.getI8Type(),
                            [](const APInt &bit) { return bit.zext(8); });
  Type element = table.getElementType();
  Expr value = loadElements(addressOf(builder, table, element, size), element,
                            unsignedMin(index, size - 1));
  return holdsBools ? notEqual(value, 0) : value;
}

} // namespace kybos::ir
