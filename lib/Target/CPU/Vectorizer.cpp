#include "Vectorizer.h"

#include "Gathers.h"
#include "Journals.h"
#include "SoleSides.h"
#include "kybos/Library/RareBranches.h"
#include "kybos/Target/FailureSites.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace kybos::ir;

/// A side of a divergent branch that costs more is skipped if no lane takes it.
static constexpr size_t maxUnguardedCost = 12;

static size_t costOf(Region &side) {
  size_t cost = 0;
  for (Operation &op : side.getOps()) {
    bool isCheap =
        (isa<arith::ArithDialect>(op.getDialect()) &&
         !isa<arith::DivFOp, arith::DivSIOp, arith::DivUIOp, arith::RemUIOp>(
             op)) ||
        isa<scf::YieldOp>(op);
    cost += isCheap ? 1 : maxUnguardedCost + 1;
  }
  return cost;
}

/// What a rare branch decides is nearly always one comparison, whose signs are
/// then kept as they are. Gives their width, or 0 for any other value.
static unsigned widthOfKeptSigns(Value destination) {
  auto choice = destination.getDefiningOp<scf::IfOp>();
  if (!choice || !isRareBranch(choice))
    return 0;
  Operation *usual =
      choice.elseYield()
          .getOperand(cast<OpResult>(destination).getResultNumber())
          .getDefiningOp();
  return isa_and_present<arith::CmpIOp, arith::CmpFOp>(usual) &&
                 usual->getOperand(0).getType().isIntOrFloat()
             ? usual->getOperand(0).getType().getIntOrFloatBitWidth()
             : 0;
}

/// Gives values the form in which they enter or leave a region: a vector if the
/// destination varies, and a mask in place of a vector of i1.
Exprs Vectorizer::pack(ValueRange destinations, ArrayRef<Expr> sources) {
  Exprs packed;
  for (auto [destination, source] : llvm::zip_first(destinations, sources)) {
    if (!values.isVarying(destination))
      packed.push_back(source);
    else if (!destination.getType().isInteger(1))
      packed.push_back(lanes.splat(source));
    else if (unsigned width = widthOfKeptSigns(destination);
             lanes.usesSigns() && width >= 32)
      packed.push_back(lanes.splat(signsOf(source, width)));
    else
      packed.push_back(group.toMask(source));
  }
  return packed;
}

Exprs Vectorizer::unpack(ValueRange destinations, ArrayRef<Expr> packed) {
  Exprs plain;
  for (auto [destination, value] : llvm::zip_first(destinations, packed))
    if (!values.isVarying(destination) || !destination.getType().isInteger(1))
      plain.push_back(value);
    else
      plain.push_back(value.isVector() ? value < 0 : group.isSet(value));
  return plain;
}

Exprs Vectorizer::blend(Expr mask, ArrayRef<Expr> ifSet,
                        ArrayRef<Expr> otherwise, std::optional<Expr> signs) {
  Exprs blended;
  for (auto [first, second] : llvm::zip_equal(ifSet, otherwise))
    if (!first.isVector())
      blended.push_back((first & mask) | (second & ~mask));
    else if (signs && signs->width() == first.width())
      blended.push_back(select(*signs < 0, first, second));
    else
      blended.push_back(
          select(group.isSet(mask, first.width()), first, second));
  return blended;
}

Exprs Vectorizer::zeros(ValueRange destinations) {
  Exprs zeros;
  for (Type type : destinations.getTypes())
    zeros.emplace_back(
        builder, arith::ConstantOp::create(builder, builder.getZeroAttr(type)));
  return pack(destinations, zeros);
}

/// The active lanes in which a condition holds.
Expr Vectorizer::maskWhere(Expr condition) {
  Expr holds = freeze(group.toMask(condition));
  return group.mask ? *group.mask & holds : holds;
}

Exprs Vectorizer::lowerRegion(Region &region) {
  if (region.empty())
    return {};
  LaneValues::Region scope(values);
  for (Operation &op : region.front().without_terminator()) {
    builder.setLoc(op.getLoc());
    if (!ahead.lower(&op))
      lowerOp(&op);
  }
  return llvm::map_to_vector<4>(region.front().getTerminator()->getOperands(),
                                [&](Value value) { return values.get(value); });
}

void Vectorizer::lowerOp(Operation *op) {
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](scf::IfOp choice) {
        if (values.isVarying(choice.getCondition()))
          lowerDivergentIf(choice);
        else
          lowerUniformIf(choice);
      })
      .Case([&](scf::WhileOp loop) {
        if (stepped && stepped->pausable.contains(loop))
          lowerPausable(loop);
        else
          lowerWhile(loop);
      })
      .Case([&](CheckOp check) { lowerCheck(check); })
      .Case([&](PhiloxOp block) { lowerPhilox(block); })
      .Case([&](SharedDigitOp digit) { lowerSharedDigit(digit); })
      .Case([&](LookupOp lookup) {
        values.set(lookup.getResult(),
                   constants.read(lookup, values.get(lookup.getIndex())));
      })
      .Case([&](PositionOp at) { lowerPosition(at, lanes, values, group); })
      .Case<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp, StoreRunOp>(
          [&](auto access) {
            lowerAccess(op, [&] { accesses.lower(access); });
          })
      .Case([&](JournalWriteOp entry) {
        if (isOneLane)
          lowerLoneEntry(entry, values, group.liveLanes());
        else
          lowerJournalOp(entry, lanes, values, constants, group.liveLanes());
      })
      .Case([&](JournalAddOp add) {
        lowerJournalOp(add, lanes, values, constants, group.liveLanes());
      })
      .Case([](memref::AllocaOp) {})
      .Default([&](Operation *) { values.lowerPure(op); });
}

void Vectorizer::lowerAccess(Operation *op, function_ref<void()> plainly) {
  if (columns)
    columns->lower(op, plainly);
  else
    plainly();
}

void Vectorizer::lowerPhilox(PhiloxOp op) {
  auto in = llvm::map_to_vector(op.getOperands(), [&](Value operand) {
    std::optional<Linear> linear = values.getLinear(operand);
    return linear && linear->countsLanes ? splitCount(lanes, linear->base)
                                         : splitPair(values.get(operand));
  });
  values.set(op.getResults(), philox.block(in[0], in[1], in[2]));
}

void Vectorizer::lowerSharedDigit(SharedDigitOp op) {
  Expr seed = values.get(op.getSeed());
  std::optional<Linear> number = values.getLinear(op.getStream());
  if (sharedDigits && !seed.isVector() && number && number->countsLanes)
    return values.set(op, sharedDigits->read({seed, number->base}));
  StreamExpr stream{seed, seed.isVector() ? values.getVector(op.getStream())
                                          : values.get(op.getStream())};
  Exprs words =
      philox.block(splitPair(seed), splitPair(sharingStream(stream).stream),
                   splitPair(intConstant(builder, 64, sharedBlock)));
  values.set(op, pickSharedDigit(stream, words));
}

void Vectorizer::lowerCheck(CheckOp check) {
  auto checkEachLane = [&] {
    LaneValues::Region scope(values);
    Expr failing =
        group.liveLanes() & ~lanes.where(values.get(check.getCondition()));
    when(unlikely(notEqual(failing, 0)), [&] {
      LaneValues::Region inner(values);
      Exprs details;
      for (Value detail : check.getDetails())
        details.push_back(values.get(detail));
      group.fail(failing, getFailureSite(check), details);
    });
  };
  // One scalar test answers for a uniform condition, and for the bounds of a
  // linear index.
  if (std::optional<Linear> holds = values.getLinear(check.getCondition()))
    when(unlikely(~(holds->guard & holds->base & ~holds->stride)),
         checkEachLane);
  else
    checkEachLane();
}

void Vectorizer::lowerUniformIf(scf::IfOp choice) {
  ValueRange results = choice.getResults();
  Exprs packed = branch(
      values.get(choice.getCondition()),
      [&] { return pack(results, lowerRegion(choice.getThenRegion())); },
      [&] { return pack(results, lowerRegion(choice.getElseRegion())); });
  values.set(results, unpack(results, packed));
}

void Vectorizer::lowerDivergentIf(scf::IfOp choice) {
  struct Side {
    Region *region;
    Expr mask;
    bool isThen;
  };
  std::optional<Expr> outer = group.mask;
  Expr condition = values.get(choice.getCondition());
  // The comparison blends with no trip through a set, unless that would hold
  // four registers for the length of a long side.
  bool isShort = llvm::all_of(choice->getRegions(), [](Region &side) {
    return costOf(side) <= maxUnguardedCost;
  });
  std::optional<Expr> signs;
  if (unsigned width = widthOfCondition(condition);
      lanes.usesSigns() && !lanes.findSet(condition) &&
      (width == 32 || (width == 64 && isShort))) {
    signs = signsOf(condition, width);
    condition = *signs < 0;
  }
  Expr taken = maskWhere(condition);
  Side first{&choice.getThenRegion(), taken, true};
  Side second{&choice.getElseRegion(), group.maskOrAll() ^ taken, false};
  // The blend goes with the second side, and is skipped with it.
  if (costOf(*second.region) <= costOf(*first.region))
    std::swap(first, second);

  ValueRange results = choice.getResults();
  auto run = [&](Side side, ArrayRef<Expr> earlier, bool blends) {
    auto body = [&] {
      group.mask = side.mask;
      Exprs yielded = pack(results, lowerRegion(*side.region));
      if (!blends)
        return yielded;
      Exprs blended = signs && !side.isThen
                          ? blend(taken, earlier, yielded, signs)
                          : blend(side.mask, yielded, earlier, signs);
      for (auto [number, sole] : llvm::enumerate(findSoleSides(choice)))
        if (sole)
          blended[number] =
              sole == side.region ? yielded[number] : earlier[number];
      return blended;
    };
    if (costOf(*side.region) <= maxUnguardedCost)
      return body();
    Expr isTaken = notEqual(lanes.where(group.isSet(side.mask)), 0);
    auto skip = [&] { return Exprs(earlier); };
    if (unsigned few = countFewLanes(*side.region)) {
      group.mask = side.mask;
      return branch(
          isTaken,
          [&] {
            return branch(
                countBits(group.liveLanes()) <= few,
                [&] { return lowerFewLanes(*side.region, earlier); }, body);
          },
          skip);
    }
    if (!blends || !runsLaneByLane(*side.region))
      return branch(isTaken, body, skip);
    group.mask = side.mask;
    return branch(
        unlikely(isTaken),
        [&] { return lowerLaneByLane(*side.region, earlier); }, skip);
  };
  Exprs packed = run(second, run(first, zeros(results), false), true);
  group.mask = outer;
  values.set(results, unpack(results, packed));
}
