#include "../Atomics.h"
#include "Accesses.h"
#include "Journals.h"
#include "SharedDigits.h"
#include "Uniformity.h"
#include "VectorPhilox.h"
#include "kybos/Runtime/KernelAbi.h"
#include "kybos/Target/FailureSites.h"
#include "kybos/Target/LLVM/Memory.h"
#include "kybos/Target/Passes.h"

#include "llvm/ADT/TypeSwitch.h"

namespace kybos::ir {
#define GEN_PASS_DEF_VECTORIZE
#include "kybos/Target/Passes.h.inc"
} // namespace kybos::ir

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

namespace {

class Vectorizer {
public:
  Vectorizer(func::FuncOp kernel, ImplicitLocOpBuilder &builder, Value frame,
             ConstantPool &constants, const VectorizeOptions &options)
      : kernel(kernel), builder(builder), constants(constants),
        lanes(builder, options.width),
        values(lanes,
               options.width == 1 ? DenseSet<Value>()
                                  : findVaryingValues(kernel),
               kernel->hasAttr(fastAttrName)),
        group(lanes, frame, options.hasMaskRegisters),
        accesses(lanes, values, group),
        philox(lanes, options.multipliesEvenLanes) {}

  void run();

private:
  /// Gives the terminator's operands.
  Exprs lowerRegion(Region &region);
  void lowerOp(Operation *op);
  void lowerPhilox(PhiloxOp op);
  void lowerSharedDigit(SharedDigitOp op);
  void lowerCheck(CheckOp check);
  void lowerUniformIf(scf::IfOp choice);
  void lowerDivergentIf(scf::IfOp choice);
  void lowerWhile(scf::WhileOp loop);

  Expr maskWhere(Expr condition);
  Exprs pack(ValueRange destinations, ArrayRef<Expr> sources);
  Exprs unpack(ValueRange destinations, ArrayRef<Expr> packed);
  Exprs blend(Expr mask, ArrayRef<Expr> ifSet, ArrayRef<Expr> otherwise);
  Exprs zeros(ValueRange destinations);

  func::FuncOp kernel;
  ImplicitLocOpBuilder &builder;
  ConstantPool &constants;
  Lanes lanes;
  LaneValues values;
  Group group;
  Accesses accesses;
  VectorPhilox philox;
  std::optional<SharedDigits> sharedDigits;
};

struct VectorizePass : kybos::ir::impl::VectorizeBase<VectorizePass> {
  using Base::Base;
  void runOnOperation() override;
};

} // namespace

/// Gives values the form in which they enter or leave a region: a vector if the
/// destination varies, and a mask in place of a vector of i1.
Exprs Vectorizer::pack(ValueRange destinations, ArrayRef<Expr> sources) {
  Exprs packed;
  for (auto [destination, source] : llvm::zip_first(destinations, sources)) {
    if (!values.isVarying(destination))
      packed.push_back(source);
    else if (destination.getType().isInteger(1))
      packed.push_back(group.toMask(lanes.splat(source)));
    else
      packed.push_back(lanes.splat(source));
  }
  return packed;
}

Exprs Vectorizer::unpack(ValueRange destinations, ArrayRef<Expr> packed) {
  Exprs plain;
  for (auto [destination, value] : llvm::zip_first(destinations, packed))
    plain.push_back(value.isVector() && destination.getType().isInteger(1)
                        ? Group::isSet(value)
                        : value);
  return plain;
}

Exprs Vectorizer::blend(Expr mask, ArrayRef<Expr> ifSet,
                        ArrayRef<Expr> otherwise) {
  Exprs blended;
  for (auto [first, second] : llvm::zip_equal(ifSet, otherwise))
    blended.push_back(select(Group::isSet(mask), first, second));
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
      .Case([&](scf::WhileOp loop) { lowerWhile(loop); })
      .Case([&](CheckOp check) { lowerCheck(check); })
      .Case([&](PhiloxOp block) { lowerPhilox(block); })
      .Case([&](SharedDigitOp digit) { lowerSharedDigit(digit); })
      .Case([&](LookupOp lookup) {
        values.set(lookup.getResult(),
                   constants.read(lookup, values.get(lookup.getIndex())));
      })
      .Case<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp, StoreRunOp>(
          [&](auto access) { accesses.lower(access); })
      .Case<JournalWriteOp, JournalAddOp>([&](auto entry) {
        lowerJournalOp(entry, lanes, values, group.liveLanes());
      })
      .Case([](memref::AllocaOp) {})
      .Default([&](Operation *) { values.lowerPure(op); });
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
  };
  std::optional<Expr> outer = group.mask;
  Expr taken = maskWhere(values.get(choice.getCondition()));
  Side first{&choice.getThenRegion(), taken};
  Side second{&choice.getElseRegion(), group.maskOrAll() ^ taken};
  // The blend goes with the second side, and is skipped with it.
  if (costOf(*second.region) <= costOf(*first.region))
    std::swap(first, second);

  ValueRange results = choice.getResults();
  auto run = [&](Side side, ArrayRef<Expr> earlier, bool blends) {
    auto body = [&] {
      group.mask = side.mask;
      Exprs yielded = pack(results, lowerRegion(*side.region));
      return blends ? blend(side.mask, yielded, earlier) : yielded;
    };
    if (costOf(*side.region) <= maxUnguardedCost)
      return body();
    return branch(notEqual(lanes.where(Group::isSet(side.mask)), 0), body,
                  [&] { return Exprs(earlier); });
  };
  Exprs packed = run(second, run(first, zeros(results), false), true);
  group.mask = outer;
  values.set(results, unpack(results, packed));
}

/// A divergent loop also carries its mask and, for each result, the value with
/// which each lane left. So the lanes that have left need no blend elsewhere,
/// and values that the remaining lanes share stay scalar.
void Vectorizer::lowerWhile(scf::WhileOp loop) {
  ValueRange before = loop.getBeforeArguments();
  ValueRange after = loop.getAfterArguments(), results = loop.getResults();
  bool diverges = values.isVarying(loop.getConditionOp().getCondition());
  size_t extras = diverges ? 1 + results.size() : 0;
  std::optional<Expr> outer = group.mask;

  Exprs state =
      pack(before, llvm::map_to_vector(loop.getInits(), [&](Value value) {
             return values.get(value);
           }));
  if (diverges) {
    state.push_back(group.maskOrAll());
    state.append(zeros(results));
  }
  auto enter = [&](ValueRange arguments, ArrayRef<Expr> carried) {
    values.set(arguments, unpack(arguments, carried));
    if (diverges)
      group.mask = carried[arguments.size()];
  };

  Exprs last = repeatInPhases(
      builder, state,
      [&](ArrayRef<Expr> carried) {
        enter(before, carried);
        Exprs operands = lowerRegion(loop.getBefore());
        Expr condition = operands.front();
        ArrayRef<Expr> forwarded = ArrayRef(operands).drop_front();
        Exprs next = pack(after, forwarded);
        if (diverges) {
          Exprs exits = blend(*group.mask, pack(results, forwarded),
                              carried.take_back(results.size()));
          group.mask = maskWhere(condition);
          next.push_back(*group.mask);
          next.append(exits);
        }
        group.poll();
        Expr anyLive = notEqual(group.liveLanes(), 0);
        return std::pair(diverges ? anyLive : condition & anyLive, next);
      },
      [&](ArrayRef<Expr> carried) {
        enter(after, carried);
        Exprs next = pack(before, lowerRegion(loop.getAfter()));
        llvm::append_range(next, carried.take_back(extras));
        return next;
      });
  group.mask = outer;
  values.set(results,
             unpack(results, ArrayRef(last).take_back(results.size())));
}

void Vectorizer::run() {
  for (auto [number, slot] :
       llvm::enumerate(kernel.getArguments().drop_front()))
    values.set(slot, group.loadSlot(number, slot.getType()));
  for (auto local : kernel.getOps<memref::AllocaOp>())
    accesses.allocate(local);
  kernel.walk([&](SharedDigitOp) {
    if (!sharedDigits)
      sharedDigits.emplace(lanes, philox);
  });
  group.forEachVector([&](Expr first) {
    values.setItem(kernel.getArgument(0), first);
    lowerRegion(kernel.getBody());
  });
  func::ReturnOp::create(builder);
}

static LogicalResult checkPortable(func::FuncOp kernel) {
  WalkResult walk = kernel.getBody().walk([](Operation *op) {
    if (isa<arith::ArithDialect>(op->getDialect()) ||
        isa<math::SqrtOp, scf::IfOp, scf::WhileOp, scf::YieldOp,
            scf::ConditionOp, memref::AllocaOp, memref::LoadOp, memref::StoreOp,
            memref::AtomicRMWOp, CheckOp, PhiloxOp, SharedDigitOp, LookupOp,
            PositionOp, StoreRunOp, JournalWriteOp, JournalAddOp,
            func::ReturnOp>(op))
      return WalkResult::advance();
    return WalkResult(op->emitOpError("must first go through kybos-portable"));
  });
  return failure(walk.wasInterrupted());
}

void VectorizePass::runOnOperation() {
  ModuleOp module = getOperation();
  if (!llvm::isPowerOf2_32(width) || width == 2 ||
      width > kybos::abi::widestVector) {
    module.emitError("the width must be 1, or a power of two from 4 to ")
        << kybos::abi::widestVector;
    return signalPassFailure();
  }
  VectorizeOptions options{width, hasMaskRegisters, multipliesEvenLanes};
  ConstantPool constants(module);
  for (auto kernel : llvm::to_vector(module.getOps<func::FuncOp>())) {
    if (!kernel->hasAttr(entryAttrName) || kernel.isExternal())
      continue;
    if (failed(checkPortable(kernel)) ||
        failed(checkAtomics(kernel, cpuAtomics)))
      return signalPassFailure();
    ImplicitLocOpBuilder builder(kernel.getLoc(), kernel);
    auto function =
        func::FuncOp::create(builder, kernel.getName(),
                             builder.getFunctionType(pointerType(builder), {}));
    builder.setInsertionPointToStart(function.addEntryBlock());
    Vectorizer(kernel, builder, function.getArgument(0), constants, options)
        .run();
    kernel.erase();
  }
}
