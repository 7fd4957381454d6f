#include "Shelves.h"

#include "kybos/Transforms/Arrays.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace kybos::ir {

/// Those that `kybos.rng.restore` takes.
static constexpr size_t wordsOfAState = 32;

static void forEachElementFrom(ValueRange indices, Expr number,
                               ArrayRef<int64_t> shape,
                               function_ref<void(ValueRange, Expr)> body) {
  if (shape.empty())
    return body(indices, number);
  ImplicitLocOpBuilder &builder = number.builder();
  Expr zero = number.like(0), extent = number.like(shape.front());
  Expr one = number.like(1), first = number * extent;
  scf::ForOp::create(builder, zero, extent, one, ValueRange(),
                     [&](OpBuilder &, Location, Value counter, ValueRange) {
                       Expr index(builder, counter);
                       SmallVector<Value> longer(indices);
                       longer.push_back(toIndex(index));
                       forEachElementFrom(longer, first + index,
                                          shape.drop_front(), body);
                       scf::YieldOp::create(builder);
                     });
}

void forEachElement(ImplicitLocOpBuilder &builder, ArrayRef<int64_t> shape,
                    function_ref<void(ValueRange, Expr)> body) {
  forEachElementFrom({}, intConstant(builder, 64, 0), shape, body);
}

Expr zeroOf(ImplicitLocOpBuilder &builder, Type type) {
  return {builder,
          arith::ConstantOp::create(builder, builder.getZeroAttr(type))};
}

Shelf::Shelf(Value memory, Value example, ArrayRef<unsigned> streamWords)
    : memory(memory), type(example.getType()),
      array(isa<MemRefType>(type) ? example : Value()),
      streamWords(streamWords) {}

void Shelf::put(Expr place, Value value) const {
  ImplicitLocOpBuilder &builder = place.builder();
  Value row = toIndex(place);
  auto store = [&](Value part, Expr column) {
    memref::StoreOp::create(builder, part, memory,
                            ValueRange{row, toIndex(column)});
  };
  if (array) {
    forEachElement(builder, cast<MemRefType>(type).getShape(),
                   [&](ValueRange indices, Expr number) {
                     store(memref::LoadOp::create(builder, array, indices),
                           number);
                   });
  } else if (isa<RngType>(type)) {
    for (auto [column, word] : llvm::enumerate(streamWords)) {
      Value saved = RngSaveOp::create(builder, value, word);
      store(saved, place.like(column));
    }
  } else {
    Value number = type.isIndex() ? fromIndex(builder, value).value() : value;
    store(number, place.like(0));
  }
}

Value Shelf::take(Expr place) const {
  ImplicitLocOpBuilder &builder = place.builder();
  Value row = toIndex(place);
  auto load = [&](Expr column) -> Value {
    return memref::LoadOp::create(builder, memory,
                                  ValueRange{row, toIndex(column)});
  };
  if (array) {
    forEachElement(builder, cast<MemRefType>(type).getShape(),
                   [&](ValueRange indices, Expr number) {
                     memref::StoreOp::create(builder, load(number), array,
                                             indices);
                   });
    return array;
  }
  if (isa<RngType>(type)) {
    SmallVector<Value> words(wordsOfAState, place.like(0));
    for (auto [column, word] : llvm::enumerate(streamWords))
      words[word] = load(place.like(column));
    return RngRestoreOp::create(builder, type, words);
  }
  Value number = load(place.like(0));
  return type.isIndex() ? toIndex({builder, number}) : number;
}

MemRefType Rack::typeOfPlace(Type type) const {
  Type word = IntegerType::get(type.getContext(), 64);
  if (auto array = dyn_cast<MemRefType>(type))
    return MemRefType::get({1, array.getNumElements()}, array.getElementType());
  if (isa<RngType>(type))
    return MemRefType::get({1, std::ssize(streamWords)}, word);
  return MemRefType::get({1, 1}, type.isIndex() ? word : type);
}

int64_t Rack::bytesOf(Type type) const {
  MemRefType place = typeOfPlace(type);
  return place.getNumElements() *
         llvm::divideCeil(place.getElementTypeBitWidth(), 8);
}

Shelf Rack::add(Value example) {
  auto builder = ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(),
                                                    &kernel.getBody().front());
  shelves.push_back(
      memref::AllocaOp::create(builder, typeOfPlace(example.getType())));
  shelves.back()->setAttr(scratchAttrName, builder.getUnitAttr());
  bytesPerPlace += bytesOf(example.getType());
  return {shelves.back(), example, streamWords};
}

void Rack::resize(int64_t places) {
  for (memref::AllocaOp shelf : shelves) {
    MemRefType type = shelf.getType();
    if (places == 0)
      shelf.erase();
    else
      shelf.getResult().setType(type.clone({places, type.getDimSize(1)}));
  }
  if (places == 0)
    shelves.clear();
}

} // namespace kybos::ir
