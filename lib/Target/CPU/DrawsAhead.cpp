#include "DrawsAhead.h"

#include "kybos/Target/LLVM/Memory.h"

using namespace mlir;

namespace kybos::ir {

Expr DrawsAhead::loadWord(Value memory) const {
  return loadFrom(lanes.builder, lanes.builder.getI64Type(), memory);
}

void DrawsAhead::add(const BlockFamily &family, const VectorPhilox *wide) {
  Expr zero = intConstant(lanes.builder, 64, 0);
  auto declare = [&](Expr first, int64_t count) {
    Value memory = lanes.allocate(zero.type(), count);
    storeTo(first, memory);
    return memory;
  };
  Store store{family,
              wide,
              wide ? declare(zero, 1) : declare(lanes.splat(zero), lanes.width),
              declare(zero, 1),
              declare(zero, 1),
              {}};
  for (Value variate : family.sites.front().variates)
    store.variates.push_back(lanes.allocate(
        variate.getType(), wide ? wide->lanes.width : lanes.width));
  for (auto [number, site] : llvm::enumerate(family.sites)) {
    owners[site.block] = {stores.size(), number};
    for (Operation *op : site.transform)
      owners[op] = {stores.size(), number};
  }
  stores.push_back(std::move(store));
}

void DrawsAhead::forget(Expr set) const {
  for (const Store &store : stores) {
    storeTo(loadWord(store.filled) & ~set, store.filled);
    if (store.wide)
      continue;
    storeTo(loadWord(store.spent) & ~set, store.spent);
    Expr held = loadFrom(lanes.builder, lanes.vectorOf(set.type()), store.held);
    storeTo(
        select(lanes.members(set), held.like(store.family.firstBlock), held),
        store.held);
  }
}

/// Element `i` of the maker's vectors belongs to lane `i % lanes.width`.
void DrawsAhead::fill(const Store &store, const BlockSite &site,
                      const VectorPhilox &maker, Expr blocks) {
  LaneValues::Region scope(values);
  PhiloxOp block = site.block;
  auto spread = [&](Value value) {
    Halves halves = splitPair(values.get(value));
    for (Expr *half : {&halves.low, &halves.high})
      if (half->isVector() && store.wide)
        *half = shuffle(*half, *half, maker.lanes.width,
                        [&](unsigned i) { return i % lanes.width; });
    return halves;
  };
  Exprs words = maker.block(spread(block.getSeed()), spread(block.getStream()),
                            splitPair(blocks));

  DenseSet<Value> made(llvm::from_range, block.getResults());
  for (Operation *op : site.transform)
    made.insert_range(op->getResults());
  LaneValues own(maker.lanes, made, values.mayFuse);
  LaneValues::Region ownScope(own);
  own.set(block.getResults(), words);
  for (Operation *op : site.transform) {
    for (Value operand : op->getOperands())
      if (!made.contains(operand))
        own.lowerPure(operand.getDefiningOp());
    own.lowerPure(op);
  }
  for (auto [variate, memory] : llvm::zip_equal(site.variates, store.variates))
    storeTo(own.get(variate), memory);
  storeTo(lanes.all(), store.filled);
}

/// Gives the place of the wanted block among those held.
Expr DrawsAhead::findAlongStreams(const Store &store, const BlockSite &site) {
  const Lanes &wide = store.wide->lanes;
  Expr wanted = values.get(PhiloxOp(site.block).getBlock());
  Expr isHeld =
      unsignedLess(wanted - loadWord(store.held), wide.width / lanes.width) &
      notEqual(loadWord(store.filled), 0);
  when(unlikely(~isHeld), [&] {
    storeTo(wanted, store.held);
    fill(store, site, *store.wide,
         wide.splat(wanted) + (wide.numbers() >> llvm::Log2_32(lanes.width)));
  });
  return wanted - loadWord(store.held);
}

void DrawsAhead::findInEachLane(const Store &store, const BlockSite &site) {
  Expr wanted = values.getVector(PhiloxOp(site.block).getBlock());
  Expr held = loadFrom(lanes.builder, wanted.type(), store.held);
  Expr isAsking = group.isSet(group.maskOrAll());
  Expr asking = lanes.where(isAsking);
  Expr served =
      loadWord(store.filled) & lanes.where(freeze(equal(wanted, held)));
  when(notEqual(asking & ~served, 0), [&] {
    Expr next = select(lanes.members(loadWord(store.spent)), held + 1, held);
    Expr blocks = select(isAsking, wanted, next);
    storeTo(blocks, store.held);
    storeTo(asking.like(0), store.spent);
    fill(store, site, philox, blocks);
  });
  storeTo(loadWord(store.spent) | asking, store.spent);
}

bool DrawsAhead::lower(Operation *op) {
  auto owner = owners.find(op);
  if (owner == owners.end())
    return false;
  if (!isa<PhiloxOp>(op))
    return true;
  const Store &store = stores[owner->second.first];
  const BlockSite &site = store.family.sites[owner->second.second];
  Expr first = intConstant(lanes.builder, 64, 0);
  if (store.wide)
    first = findAlongStreams(store, site) * lanes.width;
  else
    findInEachLane(store, site);
  for (auto [variate, memory] :
       llvm::zip_equal(site.variates, store.variates)) {
    Type element = variate.getType();
    Type type = lanes.width == 1 ? element : lanes.vectorOf(element);
    values.set(variate,
               freeze(loadFrom(lanes.builder, type,
                               elementAddress(memory, element, first))));
  }
  return true;
}

} // namespace kybos::ir
