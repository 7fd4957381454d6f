#include "Gathers.h"

#include "kybos/Library/Guards.h"
#include "kybos/Target/LLVM/Memory.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

#include <map>

using namespace mlir;

namespace kybos::ir {

/// Whether every lane has a number from 0 to `highest`. Signs can be merged
/// more cheaply than the results of comparisons.
static Expr allLieWithin(const Lanes &lanes, Expr numbers, Expr highest) {
  unsigned count = std::min(lanes.width, lanes.registerBits / 64);
  Exprs parts = split(numbers | (lanes.splat(highest) - numbers), count);
  Expr signs = parts.pop_back_val();
  for (Expr part : parts)
    signs = signs | part;
  Value bits = LLVM::BitcastOp::create(
      lanes.builder, lanes.builder.getIntegerType(count), (signs < 0).value());
  return equal({lanes.builder, bits}, 0);
}

void lowerPosition(PositionOp op, const Lanes &lanes, LaneValues &values,
                   const Group &group) {
  if (values.getLinear(op.getIndex()) || values.isVarying(op.getExtent()))
    return values.lowerPure(op);
  Expr index = values.get(op.getIndex()), extent = values.get(op.getExtent());
  // A row that is taken from an array, and then read, is checked twice.
  if (auto earlier = op.getIndex().getDefiningOp<PositionOp>();
      earlier && earlier.getExtent() == op.getExtent()) {
    Expr isThere = extent > 0;
    values.set(op.getPosition(), index);
    return values.setLinear(op.getInRange(),
                            {isThere, isThere.like(0), isThere.like(1)});
  }
  if (group.mask)
    index = select(group.isSet(*group.mask), index, index.like(0));
  index = freeze(index);
  Expr isUsual = allLieWithin(lanes, index, extent - 1);
  values.set(op.getPosition(),
             branch(
                 likely(isUsual), [&] { return Exprs{index}; },
                 [&] {
                   return Exprs{
                       computePosition(index, lanes.splat(extent)).position};
                 })
                 .front());
  values.setLinear(op.getInRange(),
                   {isUsual.like(1), isUsual.like(0), isUsual});
}

/// More windows than this take longer to permute than to gather from.
static unsigned maxWindows(const Lanes &lanes) {
  return lanes.registerBits == 512 ? 4 : 1;
}

/// How many ops an index is followed back through.
static constexpr unsigned maxDepth = 12;

/// Scalars between which an index lies in every lane, where the extents of the
/// axes tell. Both are then indices of elements too.
static std::optional<std::pair<Expr, Expr>>
findBounds(Value index, LaneValues &values, unsigned depth = 0) {
  if (!values.isVarying(index))
    return std::pair(values.get(index), values.get(index));
  Operation *op = index.getDefiningOp();
  if (auto position = dyn_cast_or_null<PositionOp>(op)) {
    if (values.isVarying(position.getExtent()))
      return std::nullopt;
    Expr extent = values.get(position.getExtent());
    return std::pair(extent.like(0), signedMax(extent - 1, 0));
  }
  if (depth == maxDepth ||
      !isa_and_present<arith::IndexCastOp, arith::AddIOp, arith::MulIOp>(op) ||
      !op->getOperand(0).getType().isInteger(64))
    return std::nullopt;
  auto left = findBounds(op->getOperand(0), values, depth + 1);
  if (!left || isa<arith::IndexCastOp>(op))
    return left;
  auto right = findBounds(op->getOperand(1), values, depth + 1);
  if (!right)
    return std::nullopt;
  if (isa<arith::AddIOp>(op))
    return std::pair(left->first + right->first, left->second + right->second);
  if (values.isVarying(op->getOperand(0)) &&
      values.isVarying(op->getOperand(1)))
    return std::nullopt;
  Expr one = left->first * right->first, other = left->second * right->second;
  return std::pair(signedMin(one, other), signedMax(one, other));
}

/// The 32-bit words that one instruction picks among. AVX-512 picks from two
/// registers.
static unsigned wordsInWindow(const Lanes &lanes) {
  return lanes.registerBits == 512 ? 32 : 8;
}

/// The words of a window that the low bits of `wanted` name.
static Expr permute(const Lanes &lanes, Expr window, Expr wanted) {
  ImplicitLocOpBuilder &builder = lanes.builder;
  unsigned words = lanes.registerBits / 32;
  Exprs sources = split(window, words), picked;
  for (Expr part : split(wanted, words)) {
    SmallVector<Value> operands{sources[0], part};
    if (sources.size() == 2)
      operands.push_back(sources[1]);
    StringAttr name = builder.getStringAttr(
        sources.size() == 2 ? "llvm.x86.avx512.vpermi2var.d.512"
                            : "llvm.x86.avx2.permd");
    picked.emplace_back(builder, LLVM::CallIntrinsicOp::create(
                                     builder, part.type(), name, operands)
                                     .getResults());
  }
  return concatenate(picked);
}

/// A wide element is the pair of words 2 p and 2 p + 1.
static Expr pairsOfWords(Expr places) {
  return reinterpret(places << 1 | places << 33 | 1ULL << 32, 32);
}

/// `places` counts elements from `first`, where `count` of them can be read.
static Expr readNearby(const Lanes &lanes, Value first, Expr count,
                       Type element, Expr places) {
  ImplicitLocOpBuilder &builder = lanes.builder;
  bool isWide = element.getIntOrFloatBitWidth() == 64;
  Expr wanted = isWide ? pairsOfWords(places) : resizeUnsigned(places, 32);
  Expr words = resizeUnsigned(count << int{isWide}, 32);
  unsigned size = wordsInWindow(lanes);
  auto window = VectorType::get({size}, builder.getI32Type());
  Expr numbers(builder, arith::ConstantOp::create(
                            builder, builder.getI32VectorAttr(llvm::to_vector(
                                         llvm::seq<int32_t>(size)))));
  auto readWindow = [&](Expr start) {
    Expr isThere = numbers < broadcast(words - start, size);
    Value loaded = LLVM::MaskedLoadOp::create(
        builder, window, elementAddress(first, window.getElementType(), start),
        isThere, numbers.like(0), /*alignment=*/4);
    return permute(lanes, {builder, loaded}, wanted);
  };
  Expr picked = readWindow(words.like(0));
  if (maxWindows(lanes) > 1)
    picked = repeatWhile(
        {words.like(size), picked},
        [&](ArrayRef<Expr> state) { return state[0] < words; },
        [&](ArrayRef<Expr> state) -> Exprs {
          Expr start = broadcast(state[0], lanes.width << int{isWide});
          return {state[0] + size,
                  select(wanted < start, state[1], readWindow(state[0]))};
        })[1];
  return {builder,
          LLVM::BitcastOp::create(builder, lanes.vectorOf(element), picked)};
}

namespace {

/// An index that is `first + position * stride`, with scalars for the two.
struct Column {
  PositionOp position;
  Expr first;
  Expr stride;
};

} // namespace

static std::optional<Column> findColumn(Value index, LaneValues &values,
                                        unsigned depth = 0) {
  Operation *op = index.getDefiningOp();
  if (auto position = dyn_cast_or_null<PositionOp>(op)) {
    if (values.isVarying(position.getExtent()))
      return std::nullopt;
    Expr extent = values.get(position.getExtent());
    return Column{position, extent.like(0), extent.like(1)};
  }
  if (depth == maxDepth ||
      !isa_and_present<arith::IndexCastOp, arith::AddIOp, arith::MulIOp>(op) ||
      !op->getOperand(0).getType().isInteger(64))
    return std::nullopt;
  if (isa<arith::IndexCastOp>(op))
    return findColumn(op->getOperand(0), values, depth + 1);
  Value varying = op->getOperand(0), other = op->getOperand(1);
  if (values.isVarying(other))
    std::swap(varying, other);
  std::optional<Column> column = values.isVarying(other)
                                     ? std::nullopt
                                     : findColumn(varying, values, depth + 1);
  if (!column)
    return std::nullopt;
  Expr scalar = values.get(other);
  if (isa<arith::AddIOp>(op))
    return Column{column->position, column->first + scalar, column->stride};
  return Column{column->position, column->first * scalar,
                column->stride * scalar};
}

/// A short column of wide elements fills a register, however far apart they
/// lie. The last one stands in for those that it lacks.
static Expr readColumn(const Lanes &lanes, Value memory, Type element,
                       const Column &column, Expr last, Expr places) {
  ImplicitLocOpBuilder &builder = lanes.builder;
  int64_t count = wordsInWindow(lanes) / 2;
  Value window =
      LLVM::PoisonOp::create(builder, VectorType::get({count}, element));
  for (int64_t i = 0; i < count; ++i)
    window = LLVM::InsertElementOp::create(
        builder, window,
        loadElements(memory, element,
                     column.first + signedMin(last, i) * column.stride),
        intConstant(builder, 32, i));
  // With the low words in one half and the high words in the other, a place
  // needs less arithmetic to name both of its own.
  Expr words = reinterpret({builder, window}, 32);
  Expr halves = shuffle(words, words, 2 * count,
                        [&](unsigned i) { return i % count * 2 + i / count; });
  Expr narrow = reinterpret(places, 32);
  Expr twice = shuffle(narrow, narrow, 2 * lanes.width,
                       [](unsigned i) { return i & ~1U; });
  Expr picked = permute(lanes, freeze(halves),
                        reinterpret(reinterpret(twice, 64) | count << 32, 32));
  return {builder,
          LLVM::BitcastOp::create(builder, lanes.vectorOf(element), picked)};
}

/// Whether a loop finds the load's next index from what it loaded, as a search
/// does.
static bool steersItself(memref::LoadOp load) {
  constexpr size_t maxSearched = 64;
  auto loop = load->getParentOfType<scf::WhileOp>();
  SetVector<Value> sources;
  sources.insert(load.getIndices().front());
  for (size_t i = 0; loop && i < std::min(sources.size(), maxSearched); ++i) {
    Value source = sources[i];
    if (loop.isDefinedOutsideOfLoop(source))
      continue;
    auto argument = dyn_cast<BlockArgument>(source);
    if (!argument)
      sources.insert_range(source.getDefiningOp()->getOperands());
    else if (argument.getOwner() == loop.getBeforeBody())
      sources.insert(loop.getYieldOp().getOperand(argument.getArgNumber()));
    else
      sources.insert(loop.getConditionOp().getArgs()[argument.getArgNumber()]);
  }
  return sources.contains(load.getResult());
}

/// Items that search for neighbouring values take the same first steps.
static Exprs readUnlessShared(const Lanes &lanes, Value memory, Type element,
                              Expr index) {
  Expr first(lanes.builder,
             LLVM::ExtractElementOp::create(lanes.builder, index.value(),
                                            intConstant(lanes.builder, 32, 0)));
  Expr differences(lanes.builder, LLVM::vector_reduce_or::create(
                                      lanes.builder, first.type(),
                                      (index ^ lanes.splat(first)).value()));
  return branch(
      equal(differences, 0),
      [&] { return Exprs{lanes.splat(loadElements(memory, element, first))}; },
      [&] { return Exprs{loadElements(memory, element, index)}; });
}

Expr gather(memref::LoadOp load, const Lanes &lanes, LaneValues &values) {
  Value memory = values.get(load.getMemref());
  Value place = load.getIndices().front();
  bool varies = values.isVarying(place);
  Type element = load.getType();
  auto fromAnywhere = [&] {
    LaneValues::Region region(values);
    Expr index = values.get(place);
    if (varies && steersItself(load))
      return readUnlessShared(lanes, memory, element, index);
    return Exprs{loadElements(memory, element, index)};
  };
  unsigned bits = element.getIntOrFloatBitWidth();
  bool canPermute = lanes.registerBits >= 256 && bits >= 32 &&
                    lanes.width * bits >= lanes.registerBits;
  std::optional<Column> column =
      canPermute && lanes.usesSigns() && bits == 64 && varies
          ? findColumn(place, values)
          : std::nullopt;
  if (column) {
    Expr last = signedMax(values.get(column->position.getExtent()) - 1, 0);
    Expr places = values.getVector(column->position.getPosition());
    auto fromColumn = [&] {
      return Exprs{readColumn(lanes, memory, element, *column, last, places)};
    };
    return branch(last < wordsInWindow(lanes) / 2, fromColumn, fromAnywhere)
        .front();
  }
  auto bounds = canPermute && varies ? findBounds(place, values) : std::nullopt;
  if (!bounds)
    return fromAnywhere().front();
  Expr index = values.get(place);
  Expr lowest = bounds->first, span = bounds->second - lowest;
  auto fromNearby = [&] {
    return Exprs{readNearby(lanes, elementAddress(memory, element, lowest),
                            span + 1, element, index - lanes.splat(lowest))};
  };
  return branch(unsignedLess(span, maxWindows(lanes) * wordsInWindow(lanes) *
                                       32 / bits),
                fromNearby, fromAnywhere)
      .front();
}

/// The indices go through memory, which is quicker than taking each from its
/// register. LLVM would undo that, were the accesses not volatile.
static void expandGather(LLVM::masked_gather gather, const Lanes &lanes,
                         Value scratch) {
  ImplicitLocOpBuilder &builder = lanes.builder;
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(gather);
  auto addresses = gather.getPtrs().getDefiningOp<LLVM::GEPOp>();
  Expr indices(builder, addresses.getDynamicIndices().front());
  LLVM::StoreOp::create(builder, indices.value(), scratch, /*alignment=*/32,
                        /*isVolatile=*/true);
  auto type = cast<VectorType>(gather.getType());
  Value result = LLVM::PoisonOp::create(builder, type);
  for (int64_t i = 0; i < type.getNumElements(); ++i) {
    Expr lane = intConstant(builder, 32, i);
    Value index = LLVM::LoadOp::create(
        builder, indices.elementType(),
        elementAddress(scratch, indices.elementType(), lane),
        /*alignment=*/0, /*isVolatile=*/true);
    result = LLVM::InsertElementOp::create(builder, result,
                                           loadElements(addresses.getBase(),
                                                        addresses.getElemType(),
                                                        {builder, index}),
                                           lane);
  }
  gather.replaceAllUsesWith(result);
  gather.erase();
}

void expandGathers(Operation *function, const Lanes &lanes) {
  // Each takes as long to compile as a few dozen other operations.
  constexpr size_t maxExpanded = 16;
  std::multimap<int, LLVM::masked_gather, std::greater<>> gathers;
  function->walk([&](LLVM::masked_gather gather) {
    int depth = 0;
    for (Operation *op = gather; op != function; op = op->getParentOp())
      depth += int{isa<LoopLikeOpInterface>(op)};
    gathers.emplace(depth, gather);
  });
  if (gathers.empty())
    return;
  Value scratch = lanes.allocate(lanes.builder.getI64Type(), lanes.width);
  for (auto [number, entry] : llvm::enumerate(gathers))
    if (number < maxExpanded)
      expandGather(entry.second, lanes, scratch);
}

} // namespace kybos::ir
