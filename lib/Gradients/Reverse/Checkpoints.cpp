#include "Checkpoints.h"

#include "kybos/Library/Effects.h"

using namespace mlir;

namespace kybos::ir {

static arith::ConstantOp declareSize(KernelOp kernel) {
  auto builder = ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(),
                                                    &kernel.getBody().front());
  return arith::ConstantOp::create(builder, builder.getI64IntegerAttr(1));
}

static void setSize(arith::ConstantOp constant, int64_t size) {
  constant.setValueAttr(Builder(constant).getI64IntegerAttr(size));
}

static Expr quotient(Expr dividend, Value divisor) {
  ImplicitLocOpBuilder &builder = dividend.builder();
  return {builder, arith::DivUIOp::create(builder, dividend.value(), divisor)};
}

static bool isStoredIn(Operation *loop, Value array) {
  return llvm::any_of(array.getUsers(), [&](Operation *user) {
    return isa<memref::StoreOp>(user) && loop->isAncestor(user);
  });
}

Rewinder::Rewinder(KernelOp kernel, scf::WhileOp source,
                   std::optional<int64_t> knownSteps,
                   ArrayRef<unsigned> streamWords)
    : tapeLength(declareSize(kernel)), lastPlace(declareSize(kernel)),
      lastEarlyPlace(declareSize(kernel)), loop(source, tapeLength),
      knownSteps(knownSteps), tape(kernel, streamWords),
      checkpoints(kernel, streamWords), unchanging(kernel, streamWords) {}

/// How many segments lie between the checkpoint at a place and the next one, on
/// the way to a segment that is `distance` further on.
///
/// The loop's first run leaves a checkpoint at each of its early segments.
/// Beyond those, c free places can undo (c + r choose r) segments and replay
/// none more than r times, so the hop is the largest such number that fits.
Expr Rewinder::hopFrom(Expr place, Expr distance) const {
  ImplicitLocOpBuilder &builder = place.builder();
  Expr free = Expr(builder, lastPlace->getResult(0)) - place;
  Expr isLate = place >= Expr(builder, lastEarlyPlace->getResult(0));
  Expr one = place.like(1);
  return repeatWhile(
             {one, free + 1, one},
             [&](ArrayRef<Expr> state) {
               return isLate & (state[1] <= distance);
             },
             [&](ArrayRef<Expr> state) -> Exprs {
               Expr repeats = state[2] + 1;
               return {state[1], quotient(state[1] * (free + repeats), repeats),
                       repeats};
             })
      .front();
}

/// Fills in the round that starts from the checkpoint at place `top`. If that
/// is at the segment which ends at `end`, the round puts the segment on the
/// tape. Otherwise it only adds a checkpoint nearer to it.
void Rewinder::addReplay(Expr end, Expr top, ArrayRef<Value> arrays) {
  ImplicitLocOpBuilder &builder = end.builder();
  SmallVector<std::pair<size_t, Shelf>> ofState;
  SmallVector<Shelf> ofArrays, ofUnchanging;
  for (BlockArgument carried : loop.getState())
    if (!loop.isPredictable(carried))
      ofState.emplace_back(carried.getArgNumber(), checkpoints.add(carried));
  for (Value array : arrays)
    if (isStoredIn(loop.get(), array))
      ofArrays.push_back(checkpoints.add(array));
    else
      ofUnchanging.push_back(unchanging.add(array));
  auto save = [&](Expr place, ValueRange state) {
    for (auto &[number, shelf] : ofState)
      shelf.put(place, state[number]);
    for (const Shelf &shelf : ofArrays)
      shelf.put(place, {});
  };

  // Where the checkpoints stand is worked out anew in each round. If it were
  // stored, the lanes of a vector would not be known to keep in step.
  Operation *yield = replay.thenYield();
  builder.setInsertionPoint(yield);
  Expr length(builder, tapeLength), zero = end.like(0);
  Expr wanted = quotient(end - 1, length);
  top = signedMin(top, wanted);
  Exprs path = repeatWhile(
      {zero, zero, zero}, [&](ArrayRef<Expr> state) { return state[0] <= top; },
      [&](ArrayRef<Expr> state) -> Exprs {
        return {state[0] + 1, state[2],
                state[2] + hopFrom(state[0], wanted - state[2])};
      });
  Expr first = path[1] * length, arrives = equal(path[1], wanted);

  Exprs state;
  for (BlockArgument carried : loop.getState())
    state.emplace_back(builder, loop.isPredictable(carried)
                                    ? loop.predict(carried, first)
                                    : Value());
  for (auto &[number, shelf] : ofState)
    state[number] = {builder, shelf.take(top)};
  for (const Shelf &shelf : ofArrays)
    shelf.take(top);
  for (const Shelf &shelf : ofUnchanging)
    shelf.take(zero);
  state = loop.repeat(state, first, select(arrives, end, path[2] * length));
  when(~arrives, [&] { save(top + 1, unwrap(state)); });
  Expr isTaped = select(arrives, first, end);
  Expr move = select(arrives, top.like(-1), top.like(1));
  yield->setOperands({isTaped, top + move});

  Block *body = loop.get().getBeforeBody();
  builder.setInsertionPointToStart(body);
  Expr step(builder, loop.getStep(body));
  Expr isEarly = step <= Expr(builder, lastEarlyPlace) * length;
  earlyCheckpoint = scf::IfOp::create(
      builder, isEarly & equal(Expr(builder, loop.getPlace(body)), 0),
      /*withElseRegion=*/false);
  builder.setInsertionPoint(earlyCheckpoint.thenYield());
  save(quotient(step, length), loop.getState());
  for (const Shelf &shelf : ofUnchanging)
    shelf.put(step.like(0), {});
}

/// Undoes the steps from `first` to just before `end`, which are on the tape.
Exprs Rewinder::undoSteps(Expr first, Expr end, Expr steps,
                          ArrayRef<Expr> adjoints, Undo undo) {
  Expr length(end.builder(), tapeLength), start = end - 1, last = steps - 1;
  Exprs state{start, start - quotient(start, length) * length};
  llvm::append_range(state, adjoints);
  state = repeatWhile(
      state, [&](ArrayRef<Expr> now) { return now[0] >= first; },
      [&](ArrayRef<Expr> now) {
        Expr step = now[0], place = now[1];
        Tape ofStep(tape, loop, step, place);
        Exprs earlier = undo(ofStep, equal(step, last), now.drop_front(2));
        Expr before = select(equal(place, 0), length, place) - 1;
        earlier.insert(earlier.begin(), {step - 1, before});
        return earlier;
      });
  return Exprs(ArrayRef(state).drop_front(2));
}

Exprs Rewinder::rewind(Expr steps, ArrayRef<Value> arrays,
                       ArrayRef<Expr> adjoints, Undo undo) {
  ImplicitLocOpBuilder &builder = steps.builder();
  Expr firstTaped = signedMax(steps - Expr(builder, tapeLength), 0);
  Exprs state{steps, {builder, lastEarlyPlace}};
  llvm::append_range(state, adjoints);
  auto round = [&](ArrayRef<Expr> now) {
    Expr end = now[0], top = now[1];
    auto asTheLoopLeftIt = [&] { return Exprs{firstTaped, top}; };
    Exprs next = branch(end < steps, asTheLoopLeftIt, asTheLoopLeftIt);
    replay = next[0].value().getDefiningOp<scf::IfOp>();
    next.append(undoSteps(next[0], end, steps, now.drop_front(2), undo));
    // Only now does the loop have the stores that fill its tape.
    if (getBytesPerStep() != 0) {
      OpBuilder::InsertionGuard guard(builder);
      addReplay(end, top, arrays);
    }
    return next;
  };
  state =
      repeatWhile(state, [](ArrayRef<Expr> now) { return now[0] > 0; }, round);
  return Exprs(ArrayRef(state).drop_front(2));
}

void Rewinder::holdEveryStep() {
  replay.replaceAllUsesWith(replay.elseYield().getResults());
  replay.erase();
  if (earlyCheckpoint)
    earlyCheckpoint.erase();
  int64_t steps = getBytesPerStep() == 0 ? INT64_MAX : knownSteps.value_or(0);
  setSize(tapeLength, steps);
  tape.resize(steps);
  checkpoints.resize(0);
  unchanging.resize(0);
}

void Rewinder::hold(int64_t steps, int64_t checkpointCount) {
  // A long loop's time depends on the places that are left after the early
  // ones, and steeply so when they are few.
  constexpr int64_t fewestLatePlaces = 6;
  int64_t latePlaces = std::max(checkpointCount / 2, fewestLatePlaces);
  setSize(tapeLength, steps);
  setSize(lastPlace, checkpointCount - 1);
  setSize(lastEarlyPlace, checkpointCount - 1 - latePlaces);
  tape.resize(steps);
  checkpoints.resize(checkpointCount);
}

} // namespace kybos::ir
