// A divergent loop also carries its mask and, for each result, the value with
// which each lane left. So the lanes that have left need no blend elsewhere,
// and values that the remaining lanes share stay scalar.

#include "Vectorizer.h"

#include "kybos/Library/RareBranches.h"

using namespace mlir;
using namespace kybos::ir;

/// A Philox block serves up to four draws, and a vector computes one whenever
/// any lane needs it. Lanes that start together every so many trips need them
/// together.
static int64_t findTripsInPhase(scf::WhileOp loop, const DrawsAhead &ahead) {
  constexpr uint64_t longest = 4;
  uint64_t trips = 1;
  loop.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isRareBranch(op))
      return WalkResult::skip();
    // The branch that computes a block gives all its variates.
    if (makesABlock(op) && !ahead.makes(op) &&
        isa<scf::IfOp>(op->getParentOp()))
      trips = std::max(trips,
                       llvm::PowerOf2Ceil(op->getParentOp()->getNumResults()));
    return WalkResult::advance();
  });
  return static_cast<int64_t>(std::min(trips, longest));
}

Exprs Vectorizer::startLoop(scf::WhileOp loop) {
  Exprs state = pack(loop.getBeforeArguments(),
                     llvm::map_to_vector(loop.getInits(), [&](Value value) {
                       return values.get(value);
                     }));
  if (values.isVarying(loop.getConditionOp().getCondition())) {
    state.push_back(group.maskOrAll());
    state.append(zeros(loop.getResults()));
  }
  if (uneven.contains(loop))
    use->enterUneven();
  return state;
}

void Vectorizer::enterPhase(ValueRange arguments, ArrayRef<Expr> carried) {
  values.set(arguments, unpack(arguments, carried));
  if (carried.size() > arguments.size())
    group.mask = carried[arguments.size()];
}

std::pair<Expr, Exprs> Vectorizer::lowerTest(scf::WhileOp loop,
                                             ArrayRef<Expr> carried) {
  bool diverges = values.isVarying(loop.getConditionOp().getCondition());
  enterPhase(loop.getBeforeArguments(), carried);
  Exprs operands = lowerRegion(loop.getBefore());
  Expr condition = operands.front();
  ArrayRef<Expr> forwarded = ArrayRef(operands).drop_front();
  Exprs next = pack(loop.getAfterArguments(), forwarded);
  if (diverges) {
    Exprs exits = blend(*group.mask, pack(loop.getResults(), forwarded),
                        carried.take_back(loop.getNumResults()));
    group.mask = maskWhere(condition);
    next.push_back(*group.mask);
    next.append(exits);
  }
  if (!shortLoops.contains(loop))
    group.poll();
  else if (lanes.width == 1)
    return {condition, next};
  Expr live = group.liveLanes();
  if (use)
    use->countTrip(loop);
  if (uneven.contains(loop))
    use->countIdle(live);
  return {diverges ? notEqual(live, 0) : condition & notEqual(live, 0), next};
}

Exprs Vectorizer::lowerTrip(scf::WhileOp loop, ArrayRef<Expr> carried) {
  enterPhase(loop.getAfterArguments(), carried);
  Exprs next = pack(loop.getBeforeArguments(), lowerRegion(loop.getAfter()));
  llvm::append_range(next, carried.drop_front(loop.getNumResults()));
  return next;
}

void Vectorizer::lowerWhile(scf::WhileOp loop) {
  std::optional<Expr> outer = group.mask;
  bool hasTiles = columns && !loop->getParentOfType<scf::WhileOp>();
  if (hasTiles)
    columns->enter(loop);
  Exprs last = repeatInPhases(
      builder, startLoop(loop),
      [&](ArrayRef<Expr> carried) { return lowerTest(loop, carried); },
      [&](ArrayRef<Expr> carried) { return lowerTrip(loop, carried); });
  group.mask = outer;
  if (hasTiles)
    columns->leave();
  ValueRange results = loop.getResults();
  values.set(results,
             unpack(results, ArrayRef(last).take_back(results.size())));
}

/// Leaves the lanes that it has paused out of the mask.
void Vectorizer::lowerPausable(scf::WhileOp loop) {
  int64_t tripsInPhase = findTripsInPhase(loop, ahead);
  Expr entered = group.maskOrAll(), limit = use->findWasteLimit();
  Exprs state = startLoop(loop);
  state.push_back(intConstant(builder, 64, 0));
  Exprs last = repeatInPhases(
      builder, state,
      [&](ArrayRef<Expr> carried) {
        auto [anyLive, forwarded] = lowerTest(loop, carried.drop_back());
        Exprs next = lowerTrip(loop, forwarded);
        Expr trips = carried.back() + 1, pauses = use->hasWasted(limit);
        if (tripsInPhase > 1)
          pauses = pauses & equal(trips & (tripsInPhase - 1), 0);
        next.push_back(trips);
        return std::pair(anyLive & ~pauses, next);
      },
      [](ArrayRef<Expr> carried) { return Exprs(carried); });
  use->leavePausable();

  ValueRange before = loop.getBeforeArguments(), results = loop.getResults();
  Expr paused = last[before.size()];
  group.mask = paused;
  for (auto [value, memory] :
       llvm::zip(unpack(before, last), stepped->pausable.at(loop)))
    accesses.storeLocal(
        value.width() == 1 ? resizeSigned(lanes.refit(value, 32), 32) : value,
        memory, intConstant(builder, 64, 0));
  group.mask = entered ^ paused;
  values.set(results, unpack(results, ArrayRef(last).drop_back().take_back(
                                          results.size())));
}
