#include "Accesses.h"

#include "../Atomics.h"
#include "Gathers.h"
#include "StoredRows.h"
#include "kybos/Target/LLVM/Memory.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace kybos::ir {

/// Up to this size, blending every element beats a gather or a scatter, and the
/// array can stay in registers.
static constexpr int64_t maxBlendedElements = 8;

static int64_t sizeOf(Value local) {
  return cast<MemRefType>(local.getType()).getNumElements();
}

/// The hardware's own prefetching pauses while a kernel computes its draws.
static void prefetchAfter(const Lanes &lanes, Value address, Type element,
                          size_t distance) {
  constexpr size_t lineBytes = 64;
  size_t bytes = lanes.width * element.getIntOrFloatBitWidth() / 8;
  for (size_t line = 0; line < bytes; line += lineBytes)
    LLVM::Prefetch::create(lanes.builder,
                           byteAddress(lanes.builder, address, distance + line),
                           /*rw=*/0, /*hint=*/3, /*cache=*/1);
}

static Expr hasStride(const Linear &index, size_t stride) {
  return index.guard & equal(index.stride, stride);
}

/// Stores one lane's value, which comes first, at its index.
static auto storerInto(Value memory) {
  return [memory](ArrayRef<Expr> lane) {
    storeTo(lane[0], elementAddress(memory, lane[0].type(), lane[1]));
  };
}

void Accesses::allocate(memref::AllocaOp local) {
  values.set(local.getResult(),
             Expr(lanes.builder,
                  allocateOnStack(lanes.builder, getElementTypeOrSelf(local),
                                  sizeOf(local) * lanes.width)));
}

void Accesses::allocateVariable(memref::AllocaOp local) {
  allocate(local);
  Value flag = allocateOnStack(lanes.builder, lanes.builder.getI1Type(), 1);
  storeTo(intConstant(lanes.builder, 1, 1), flag);
  isUnwritten[local] = flag;
}

Expr Accesses::localElements(Expr index) const {
  Expr first = index * lanes.width;
  return index.isVector() ? first + lanes.numbers() : first;
}

Expr Accesses::loadLocal(Value local, Expr index) {
  Type element = getElementTypeOrSelf(local);
  Value memory = values.get(local);
  if (!index.isVector())
    return loadFrom(lanes.builder, lanes.vectorOf(element),
                    elementAddress(memory, element, localElements(index)));
  if (sizeOf(local) > maxBlendedElements)
    return loadElements(memory, element, localElements(index));
  Expr narrow = resizeUnsigned(index, 32);
  Expr value = loadLocal(local, intConstant(lanes.builder, 64, 0));
  for (int64_t i = 1; i < sizeOf(local); ++i)
    value = select(equal(narrow, i),
                   loadLocal(local, intConstant(lanes.builder, 64, i)), value);
  return value;
}

void Accesses::storeLocal(Expr value, Value local, Expr index) {
  Value memory = values.get(local);
  if (!index.isVector()) {
    Expr whole = value;
    if (group.mask) {
      // LLVM would otherwise use AVX2's masked store, which is slower.
      Expr old = loadLocal(local, index);
      value = select(group.isSet(*group.mask, value.width()), value,
                     lanes.usesSigns() ? freeze(old) : old);
    }
    if (Value flag = isUnwritten.lookup(local)) {
      value = select(loadFrom(lanes.builder, lanes.builder.getI1Type(), flag),
                     whole, value);
      storeTo(intConstant(lanes.builder, 1, 0), flag);
    }
    return storeTo(value, elementAddress(memory, value.elementType(),
                                         localElements(index)));
  }
  // Nothing reads what a dead lane stores in its own array.
  if (sizeOf(local) > maxBlendedElements && !group.mask)
    return lanes.forAll({value, localElements(index)}, storerInto(memory));
  if (sizeOf(local) > maxBlendedElements)
    return storeEach(group.liveLanes(), value, memory, localElements(index));
  Expr narrow = resizeUnsigned(index, 32);
  for (int64_t i = 0; i < sizeOf(local); ++i) {
    Expr element = intConstant(lanes.builder, 64, i);
    storeLocal(select(equal(narrow, i), value, loadLocal(local, element)),
               local, element);
  }
}

void Accesses::storeEach(Expr set, Expr value, Value memory, Expr index) {
  auto store = storerInto(memory);
  if (value.isVector() || index.isVector())
    lanes.forEach(set, {value, index}, store);
  else
    when(notEqual(set, 0), [&] { store({value, index}); });
}

void Accesses::lower(memref::LoadOp load) {
  Value index = load.getIndices().front(), result = load.getResult();
  if (values.isVarying(load.getMemref()))
    return values.set(result, loadLocal(load.getMemref(), values.get(index)));

  Value memory = values.get(load.getMemref());
  Type element = load.getType();
  auto strided = [&]() -> Exprs {
    LaneValues::Region region(values);
    return {loadElements(memory, element, values.get(index))};
  };
  std::optional<Linear> linear = values.getLinear(index);
  if (!linear || !values.isVarying(index))
    return values.set(result, gather(load, lanes, values));
  auto consecutive = [&]() -> Exprs {
    Value address = elementAddress(memory, element, linear->base);
    prefetchAfter(lanes, address, element, readAhead);
    return {loadFrom(lanes.builder, lanes.vectorOf(element), address)};
  };
  values.set(
      result,
      branch(likely(hasStride(*linear, 1)), consecutive, strided).front());
}

/// Stores four columns of wide elements as rows, in AVX2's eight shuffles for
/// each square. LLVM takes three times as many for `interleave`, and would
/// return to that without the freeze.
static void storeSquares(ArrayRef<Expr> columns,
                         function_ref<Value(size_t)> addressOfRow) {
  constexpr unsigned side = 4;
  auto parts = llvm::map_to_vector(
      columns, [](Expr column) { return split(column, side); });
  auto pick = [](Expr first, Expr second, std::array<unsigned, side> sources) {
    return freeze(
        shuffle(first, second, side, [&](unsigned i) { return sources[i]; }));
  };
  for (size_t square = 0; square < parts[0].size(); ++square)
    for (unsigned odd : {0, 1}) {
      std::array pairs{odd, odd + 4, odd + 2, odd + 6};
      Expr left = pick(parts[0][square], parts[1][square], pairs);
      Expr right = pick(parts[2][square], parts[3][square], pairs);
      for (unsigned half : {0, 2}) {
        storeTo(pick(left, right, {half, half + 1, half + 4, half + 5}),
                addressOfRow(square * side + half + odd));
      }
    }
}

/// Transposes a few columns at a time onto the stack. One loop over the lanes
/// then copies short vectors, where a scatter would take each element alone.
static void storeRow(const Lanes &lanes, LaneValues &values, Expr live,
                     MutableArrayRef<memref::StoreOp> row) {
  constexpr size_t maxColumns = 4;
  Type element = row.front().getValue().getType();
  Value memory = values.get(row.front().getMemref());
  Value tiles = lanes.allocate(element, row.size() * lanes.width);
  auto forEachTile = [&](auto body) {
    for (size_t first = 0, count = 0; first < row.size(); first += count) {
      count = std::min(llvm::bit_floor(row.size() - first), maxColumns);
      Expr start = intConstant(lanes.builder, 64, first * lanes.width);
      body(first, count, elementAddress(tiles, element, start));
    }
  };
  Exprs columns;
  for (memref::StoreOp store : row)
    columns.push_back(values.getVector(store.getValue()));
  auto isSquare = [&](size_t count) {
    return lanes.usesSigns() && columns[0].width() == 64 &&
           count % maxColumns == 0;
  };
  auto fillTiles = [&] {
    forEachTile([&](size_t first, size_t count, Value tile) {
      if (!isSquare(count))
        return storeTo(interleave(ArrayRef(columns).slice(first, count)), tile);
      storeSquares(ArrayRef(columns).slice(first, count), [&](size_t lane) {
        return elementAddress(tile, element, live.like(lane * count));
      });
    });
  };
  auto copyLane = [&](Expr lane, Expr start) {
    forEachTile([&](size_t first, size_t count, Value tile) {
      auto type = VectorType::get({static_cast<int64_t>(count)}, element);
      storeTo(loadFrom(lanes.builder, type,
                       elementAddress(tile, element, lane * count)),
              elementAddress(memory, element, start + first));
    });
  };
  Value index = row.front().getIndices().front();
  auto copyLive = [&] {
    LaneValues::Region region(values);
    lanes.forEach(live, {lanes.numbers(), values.get(index)},
                  [&](ArrayRef<Expr> lane) { copyLane(lane[0], lane[1]); });
  };
  std::optional<Linear> starts = values.getLinear(index);
  if (starts && isSquare(row.size())) {
    // Rows that cannot overlap go straight from the registers, in any order.
    auto storeAll = [&] {
      for (size_t first = 0; first < row.size(); first += maxColumns)
        storeSquares(ArrayRef(columns).slice(first, maxColumns),
                     [&](size_t lane) {
                       return elementAddress(memory, element,
                                             starts->base +
                                                 starts->stride * lane + first);
                     });
    };
    return either(likely(starts->guard & (starts->stride >= row.size()) &
                         equal(live, lanes.all())),
                  storeAll, [&] {
                    fillTiles();
                    copyLive();
                  });
  }
  fillTiles();
  if (!starts)
    return copyLive();
  // Counting the lanes is much faster than searching a set of them.
  auto copyAll = [&] {
    repeatWhile(
        live.like(0),
        [&](ArrayRef<Expr> lane) { return lane[0] < lanes.width; },
        [&](ArrayRef<Expr> lane) -> Exprs {
          copyLane(lane[0], starts->base + lane[0] * starts->stride);
          return {lane[0] + 1};
        });
  };
  either(likely(starts->guard & equal(live, lanes.all())), copyAll, copyLive);
}

void Accesses::lower(memref::StoreOp store) {
  Value index = store.getIndices().front(), stored = store.getValue();
  if (values.isVarying(store.getMemref()))
    return storeLocal(values.getVector(stored), store.getMemref(),
                      values.get(index));
  // Nothing reads what a dead lane stores in its own array.
  if (lanes.width == 1 && store.getMemref().getDefiningOp<memref::AllocaOp>())
    return storerInto(values.get(store.getMemref()))(
        {values.get(stored), values.get(index)});
  if (lanes.width > 1 && values.isVarying(index)) {
    if (rowGoesOnAfter(store))
      return;
    if (SmallVector<memref::StoreOp> row = rowEndingAt(store); row.size() > 1)
      return storeRow(lanes, values, group.liveLanes(), row);
  }

  Value memory = values.get(store.getMemref());
  Expr value = values.get(stored), live = group.liveLanes();
  auto scatter = [&] {
    LaneValues::Region region(values);
    storeEach(live, value, memory, values.get(index));
  };
  std::optional<Linear> linear = values.getLinear(index);
  if (!linear || !values.isVarying(index))
    return scatter();
  Value address = elementAddress(memory, stored.getType(), linear->base);
  auto whole = [&] { storeTo(lanes.splat(value), address); };
  Expr isWhole = equal(live, lanes.all());
  // Straight code is whole but in a launch's last vector. For narrow elements,
  // most units have no masked store.
  if (!group.mask || value.width() < 32)
    return either(likely(hasStride(*linear, 1) & isWhole), whole, scatter);
  auto masked = [&] {
    LLVM::MaskedStoreOp::create(lanes.builder, lanes.splat(value), address,
                                lanes.members(live, value.width()),
                                value.width() / 8);
  };
  either(likely(hasStride(*linear, 1)), masked, scatter);
}

void Accesses::lower(memref::AtomicRMWOp atomic) {
  Value memory = values.get(atomic.getMemref());
  lanes.forEach(
      group.liveLanes(),
      {values.get(atomic.getValue()), values.get(atomic.getIndices()[0])},
      [&](ArrayRef<Expr> lane) {
        Value address = elementAddress(memory, atomic.getType(), lane[1]);
        for (const PendingAdds &pending : pendingAdds)
          if (pending.element == atomic.getType() &&
              atomic.getKind() == arith::AtomicRMWKind::addi)
            return pending.add(lane[0], address);
        LLVM::AtomicRMWOp::create(lanes.builder, getAtomicKind(atomic).llvmOp,
                                  address, lane[0],
                                  LLVM::AtomicOrdering::monotonic);
      });
}

void Accesses::lower(StoreRunOp run) {
  Value memory = values.get(run.getMemory());
  Expr extent = values.get(run.getExtent()), live = group.liveLanes();
  Expr offset = values.get(run.getOffset()),
       stride = values.get(run.getStride());
  Exprs vectors;
  for (Value value : run.getValues())
    vectors.push_back(values.getVector(value));

  auto scatter = [&] {
    LaneValues::Region region(values);
    Expr start = values.getVector(run.getStart());
    for (auto entry : llvm::enumerate(vectors))
      lanes.forEach(live, {entry.value(), start}, [&](ArrayRef<Expr> lane) {
        Expr index = lane[1] + entry.index();
        when(unsignedLess(index, extent), [&] {
          storeTo(lane[0], elementAddress(memory, lane[0].type(),
                                          offset + index * stride));
        });
      });
  };
  std::optional<Linear> start = values.getLinear(run.getStart());
  if (!start)
    return scatter();
  Expr fits = (start->base >= 0) &
              (start->base <= extent - lanes.width * vectors.size());
  either(
      likely(hasStride(*start, vectors.size()) & equal(stride, 1) & fits &
             equal(live, lanes.all())),
      [&] {
        Type element = vectors.front().elementType();
        Value address = elementAddress(memory, element, offset + start->base);
        // The rows of a run leave gaps, which the hardware does not foresee.
        if (vectors.size() == 1)
          prefetchAfter(lanes, address, element, /*distance=*/8192);
        storeTo(interleave(vectors), address);
      },
      scatter);
}

} // namespace kybos::ir
