#include "Turn.h"
#include "Workgroup.h"
#include "kybos/Runtime/MatmulKernels.h"
#include "kybos/Target/Device/Passes.h"

namespace kybos::ir {
#define GEN_PASS_DEF_ADDTILESENTRY
#include "kybos/Target/Device/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;
namespace deviceAbi = kybos::abi;

namespace {

constexpr int64_t side = deviceAbi::tileSide;
/// The terms in shared memory at once. For f64 that fills the 16 KiB that every
/// Vulkan device has.
constexpr int64_t blockDepth = 16;
/// A workgroup is a square of this side, and each of its work items has every
/// such row and column of the tile.
constexpr int64_t groupSide = 16;
constexpr int64_t share = side / groupSide;
static_assert(groupSide * groupSide == deviceAbi::workgroupSize &&
              blockDepth == groupSide);

constexpr size_t slotsPerStack = 8;
constexpr size_t slotCount = 3 * slotsPerStack + 1;

/// One matrix of an argument with three axes.
struct Matrix {
  Matrix(ArrayRef<Expr> slots, Expr batch)
      : memory(slots[0]), first(slots[1] + batch * slots[5]), rows(slots[3]),
        columns(slots[4]), rowStride(slots[6]), columnStride(slots[7]) {}

  /// Past an edge it gives the last element, whose products are never used.
  Expr locate(Expr row, Expr column) const {
    return first + signedMin(row, rows - 1) * rowStride +
           signedMin(column, columns - 1) * columnStride;
  }
  Expr load(Expr row, Expr column) const {
    return memory.load(locate(row, column));
  }

  FlatMemory memory;
  Expr first, rows, columns, rowStride, columnStride;
};

/// Which tile a work item belongs to, and where it is in its workgroup.
struct Place {
  Place(Expr item, ArrayRef<Expr> out) {
    auto tilesAlong = [](Expr extent) {
      return (extent + (side - 1)) >> llvm::Log2_64(side);
    };
    Expr tile = item >> llvm::Log2_64(deviceAbi::workgroupSize);
    Expr down = tilesAlong(out[3]), across = tilesAlong(out[4]);
    Expr line = quotientOf(tile, across);
    batch = quotientOf(line, down);
    x = item & (groupSide - 1);
    y = (item >> llvm::Log2_64(groupSide)) & (groupSide - 1);
    firstRow = remainderOf(line, down) * side + y;
    firstColumn = remainderOf(tile, across) * side + x;
  }

  Expr row(int64_t i) const { return firstRow + i * groupSide; }
  Expr column(int64_t j) const { return firstColumn + j * groupSide; }

  Expr batch, x, y, firstRow, firstColumn;
};

/// Applies `step` to the sums for each of 0, stride, ... below `end`.
Exprs forEachBelow(Expr end, int64_t stride, ArrayRef<Expr> sums,
                   function_ref<Exprs(Expr, Exprs)> step) {
  Exprs start{end.like(0)};
  llvm::append_range(start, sums);
  Exprs last = repeatWhile(
      start, [&](ArrayRef<Expr> state) { return state[0] < end; },
      [&](ArrayRef<Expr> state) {
        Exprs next{state[0] + stride};
        next.append(step(state[0], Exprs(state.drop_front())));
        return next;
      });
  return Exprs(ArrayRef(last).drop_front());
}

/// `in` holds the arguments of abi::KernelArgument.
void multiplyTiles(Type element, Expr workItem, ArrayRef<Expr> in) {
  ImplicitLocOpBuilder &builder = workItem.builder();
  FlatMemory left = sharedMemory(builder, element, side * blockDepth);
  FlatMemory right = sharedMemory(builder, element, blockDepth * side);
  Expr runs = ~Turn(FlatMemory(in[deviceAbi::ReportArgument]),
                    in[deviceAbi::CountArgument])
                   .isCalledOff();
  ArrayRef<Expr> slots = in.drop_front(deviceAbi::SlotArguments);
  ArrayRef<Expr> outSlots = slots.drop_front(2 * slotsPerStack);
  Place place(in[deviceAbi::FirstArgument] + resizeUnsigned(workItem, 64),
              outSlots);
  Matrix a(slots, place.batch), out(outSlots, place.batch);
  Matrix b(slots.drop_front(slotsPerStack), place.batch);
  auto isInside = [&](int64_t n) {
    return runs & (place.row(n / share) < out.rows) &
           (place.column(n % share) < out.columns);
  };
  auto locate = [&](int64_t n) {
    return out.locate(place.row(n / share), place.column(n % share));
  };

  Exprs sums;
  Expr accumulates = notEqual(slots.back(), 0);
  for (int64_t n = 0; n < share * share; ++n)
    sums.append(branch(
        accumulates & isInside(n),
        [&] { return Exprs{out.memory.load(locate(n))}; },
        [&] { return Exprs{floatConstant(builder, element, 0)}; }));

  auto addTerm = [&](Expr k, Exprs next) {
    Exprs xs, ys;
    for (int64_t i = 0; i < share; ++i) {
      xs.push_back(left.load((place.y + i * groupSide) * blockDepth + k));
      ys.push_back(right.load(k * side + place.x + i * groupSide));
    }
    for (int64_t n = 0; n < share * share; ++n)
      next[n] = next[n] + xs[n / share] * ys[n % share];
    return next;
  };
  Expr depth = select(runs, a.columns, a.columns.like(0));
  sums = forEachBelow(depth, blockDepth, sums, [&](Expr k, const Exprs &start) {
    for (int64_t i = 0; i < share; ++i) {
      left.store((place.y + i * groupSide) * blockDepth + place.x,
                 a.load(place.row(i), k + place.x));
      right.store(place.y * side + place.x + i * groupSide,
                  b.load(k + place.y, place.column(i)));
    }
    barrier(builder);
    // A term of zeros in place of a missing one would turn -0 into +0.
    Exprs next =
        forEachBelow(signedMin(depth - k, blockDepth), 1, start, addTerm);
    barrier(builder);
    return next;
  });

  for (int64_t n = 0; n < share * share; ++n)
    when(isInside(n), [&] { out.memory.store(locate(n), sums[n]); });
}

bool isProduct(func::FuncOp kernel) {
  return kernel.getName().starts_with(kybos::matmulPrefix) &&
         kernel->hasAttr(entryAttrName) &&
         kernel.getNumArguments() == 1 + slotCount;
}

struct AddTilesEntryPass
    : kybos::ir::impl::AddTilesEntryBase<AddTilesEntryPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto kernels = module.getOps<func::FuncOp>();
    auto found = llvm::find_if(kernels, isProduct);
    if (found == kernels.end())
      return;
    func::FuncOp kernel = *found;
    auto builder =
        ImplicitLocOpBuilder::atBlockEnd(kernel.getLoc(), module.getBody());
    Type i64 = builder.getI64Type(), words = FlatMemory::type(builder, 32);
    SmallVector<Type> types{builder.getI32Type(), words, words, i64, i64};
    for (Type slot : kernel.getArgumentTypes().drop_front())
      types.push_back(isa<MemRefType>(slot) ? slot : i64);

    auto entry = func::FuncOp::create(builder, deviceAbi::tilesEntry,
                                      builder.getFunctionType(types, {}));
    for (StringRef mark : {entryAttrName, tilesAttrName})
      entry->setAttr(mark, builder.getUnitAttr());
    if (Attribute fast = kernel->getAttr(fastAttrName))
      entry->setAttr(fastAttrName, fast);
    builder.setInsertionPointToStart(entry.addEntryBlock());
    multiplyTiles(getElementTypeOrSelf(kernel.getArgument(1)),
                  {builder, entry.getArgument(0)},
                  wrap(builder, entry.getArguments().drop_front()));
    func::ReturnOp::create(builder);
    declareBarrier(module);
  }
};

} // namespace
