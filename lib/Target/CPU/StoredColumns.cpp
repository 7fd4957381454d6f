#include "StoredColumns.h"

#include "StoredRows.h"
#include "kybos/Target/LLVM/Memory.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace kybos::ir {

/// Each access tests each tile, and has code to write it out.
static constexpr size_t maxTests = 16;
static constexpr unsigned lineBytes = 64, maxColumns = 16;
/// The lanes that are transposed together.
static constexpr unsigned lanesInABlock = 4;

/// The parameter that an op reads or writes, and where. Null for any other op.
static std::pair<Value, Value> findElement(Operation *op) {
  if (!isa<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp>(op))
    return {};
  ValueRange last = op->getOperands().take_back(2);
  if (!isa<BlockArgument>(last[0]))
    return {};
  return {last[0], last[1]};
}

static unsigned bytesOf(Value array) {
  return getElementTypeOrSelf(array).getIntOrFloatBitWidth() / 8;
}

static void countTo(Expr end, int64_t step, function_ref<void(Expr)> body) {
  repeatWhile(
      end.like(0), [&](ArrayRef<Expr> at) { return at[0] < end; },
      [&](ArrayRef<Expr> at) -> Exprs {
        body(at[0]);
        return {at[0] + step};
      });
}

Expr StoredColumns::read(Value variable) const {
  return loadFrom(lanes.builder, lanes.builder.getI64Type(), variable);
}

bool StoredColumns::suits(memref::StoreOp store, scf::WhileOp loop) const {
  if (!store)
    return false;
  Value index = store.getIndices().front();
  return values.isVarying(index) && !loop.isDefinedOutsideOfLoop(index) &&
         !rowGoesOnAfter(store) && rowEndingAt(store).size() == 1;
}

void StoredColumns::enter(scf::WhileOp loop) {
  llvm::MapVector<Value, bool> isOnlyFilled;
  size_t accesses = 0;
  WalkResult walk = loop.walk([&](Operation *op) {
    if (Value array = findElement(op).first) {
      ++accesses;
      isOnlyFilled.try_emplace(array, true).first->second &=
          suits(dyn_cast<memref::StoreOp>(op), loop);
    }
    return isa<StoreRunOp>(op) ? WalkResult::interrupt()
                               : WalkResult::advance();
  });
  for (auto [array, isFilled] : isOnlyFilled) {
    if (!isFilled || walk.wasInterrupted() ||
        (tiles.size() + 1) * accesses > maxTests)
      continue;
    auto declare = [&] {
      Value variable = lanes.allocate(lanes.builder.getI64Type(), 1);
      storeTo(intConstant(lanes.builder, 64, 0), variable);
      return variable;
    };
    Type element = getElementTypeOrSelf(array);
    int64_t capacity = std::min(lineBytes / bytesOf(array), maxColumns);
    tiles.push_back({array, element, capacity,
                     lanes.allocate(element, capacity * lanes.width), declare(),
                     declare(), declare()});
  }
}

void StoredColumns::leave() {
  for (const Tile &tile : tiles)
    writePart(tile);
  tiles.clear();
}

void StoredColumns::writePart(const Tile &tile) {
  Value memory = values.get(tile.array);
  Expr first = read(tile.first), stride = read(tile.stride);
  countTo(read(tile.count), 1, [&](Expr column) {
    countTo(first.like(lanes.width), 1, [&](Expr lane) {
      storeTo(
          loadElements(tile.columns, tile.element, column * lanes.width + lane),
          elementAddress(memory, tile.element, first + column + lane * stride));
    });
  });
  storeTo(first.like(0), tile.count);
}

void StoredColumns::writeWhole(const Tile &tile) {
  ImplicitLocOpBuilder &builder = lanes.builder;
  Value memory = values.get(tile.array);
  Expr first = read(tile.first), stride = read(tile.stride);
  countTo(first.like(lanes.width), lanesInABlock, [&](Expr lane) {
    Exprs columns;
    for (int64_t column = 0; column < tile.capacity; ++column)
      columns.push_back(loadFrom(builder,
                                 VectorType::get({lanesInABlock}, tile.element),
                                 elementAddress(tile.columns, tile.element,
                                                lane + column * lanes.width)));
    Expr rows = interleave(columns);
    for (unsigned row = 0; row < lanesInABlock; ++row) {
      Value address =
          elementAddress(memory, tile.element, first + (lane + row) * stride);
      storeTo(shuffle(rows, rows, tile.capacity,
                      [&](unsigned i) { return row * tile.capacity + i; }),
              address);
      // These are more streams than the hardware follows.
      LLVM::Prefetch::create(builder,
                             byteAddress(builder, address, 2 * lineBytes - 1),
                             /*rw=*/0, /*hint=*/3, /*cache=*/1);
    }
  });
  storeTo(first.like(0), tile.count);
}

Expr StoredColumns::fallsAmong(const Tile &tile, Value array, Value index) {
  auto addressOf = [&](Value memory) {
    return Expr(lanes.builder, LLVM::PtrToIntOp::create(
                                   lanes.builder, lanes.builder.getI64Type(),
                                   values.get(memory).value()));
  };
  Expr reach = read(tile.stride) * (lanes.width - 1), count = read(tile.count);
  Expr lowest = addressOf(tile.array) +
                (read(tile.first) + signedMin(reach, 0)) * bytesOf(tile.array);
  Expr length = (signedMax(reach, -reach) + count) * bytesOf(tile.array);
  // An element falls among the rows if its last byte is near enough.
  unsigned rest = bytesOf(array) - 1;
  Expr at = values.get(index) * bytesOf(array);
  auto widen = [&](Expr x) { return at.isVector() ? lanes.splat(x) : x; };
  Expr isNear = unsignedLess(at + widen(addressOf(array) + rest - lowest),
                             widen(length + rest));
  return notEqual(count, 0) & notEqual(lanes.where(freeze(isNear)), 0);
}

void StoredColumns::append(const Tile &tile, memref::StoreOp store,
                           function_ref<void()> plainly) {
  std::optional<Linear> index = values.getLinear(store.getIndices().front());
  if (!index) {
    writePart(tile);
    return plainly();
  }
  Expr fits = index->guard & notEqual(index->stride, 1) &
              equal(group.liveLanes(), lanes.all());
  Expr follows = equal(index->base, read(tile.first) + read(tile.count)) &
                 equal(index->stride, read(tile.stride));
  when(~(fits & follows), [&] {
    writePart(tile);
    storeTo(index->base, tile.first);
    storeTo(index->stride, tile.stride);
  });
  Expr value = values.getVector(store.getValue());
  auto keep = [&] {
    Expr count = read(tile.count);
    storeTo(value,
            elementAddress(tile.columns, tile.element, count * lanes.width));
    storeTo(count + 1, tile.count);
    when(equal(count + 1, tile.capacity), [&] { writeWhole(tile); });
  };
  either(fits, keep, [&] {
    LaneValues::Region region(values);
    plainly();
  });
}

void StoredColumns::lower(Operation *access, function_ref<void()> plainly) {
  auto [array, index] = findElement(access);
  const Tile *own = nullptr;
  for (const Tile &tile : tiles)
    if (tile.array == array)
      own = &tile;
    else if (array)
      when(unlikely(fallsAmong(tile, array, index)), [&] { writePart(tile); });
  if (own)
    append(*own, cast<memref::StoreOp>(access), plainly);
  else
    plainly();
}

} // namespace kybos::ir
