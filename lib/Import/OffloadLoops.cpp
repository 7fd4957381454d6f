#include "LoopBuilder.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace kybos::ir {
#define GEN_PASS_DEF_OFFLOADLOOPS
#include "kybos/Import/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;
using arith::CmpIPredicate;

/// A reduction's iterations are cut into at most this many runs. Results depend
/// on it, so it can never change.
static constexpr int64_t maxRuns = 16384;

static Values countTrips(LoopBuilder &builder, scf::ParallelOp loop) {
  Values trips;
  for (auto [lower, upper, step] :
       llvm::zip(loop.getLowerBound(), loop.getUpperBound(), loop.getStep())) {
    builder.check(
        builder.compare(CmpIPredicate::sgt, step, builder.constant(0)),
        CheckKind::Value, "a loop's step must be positive, but it is {}", step);
    Value end = builder.createOrFold<arith::MaxSIOp>(lower, upper);
    trips.push_back(builder.divideUp(builder.subtract(end, lower), step));
  }
  return trips;
}

/// Runs the body once, and gives the values that it reduces.
static Values iterate(LoopBuilder &builder, scf::ParallelOp loop,
                      ValueRange trip) {
  Values indices;
  for (auto [lower, step, number] :
       llvm::zip(loop.getLowerBound(), loop.getStep(), trip))
    indices.push_back(builder.add(lower, builder.multiply(number, step)));
  return builder.inlineBlock(*loop.getBody(), indices);
}

static Values combine(LoopBuilder &builder, scf::ParallelOp loop,
                      ValueRange totals, ValueRange terms) {
  Values next;
  for (auto [reduction, total, term] :
       llvm::zip(loop.getBody()->getTerminator()->getRegions(), totals, terms))
    next.append(builder.inlineBlock(reduction.front(), {total, term}));
  return next;
}

static Values runInOrder(LoopBuilder &builder, scf::ParallelOp loop) {
  Values trips = countTrips(builder, loop);
  return builder.forEach(
      Values(trips.size(), builder.constant(0)), trips, loop.getInitVals(),
      [&](ValueRange trip, ValueRange totals) {
        return combine(builder, loop, totals, iterate(builder, loop, trip));
      });
}

namespace {
class Outliner {
public:
  explicit Outliner(ModuleOp module) : symbols(module) {}

  LogicalResult offload(scf::ParallelOp loop, bool isFast);

private:
  /// Makes `body` a kernel and launches it. Gives a buffer for each result.
  Values launch(LoopBuilder &builder, const Twine &name, bool isFast,
                Value count, function_ref<Values(Value item)> body);

  SymbolTable symbols;
  int loops = 0;
};
} // namespace

/// Turns each value that a kernel takes from outside into a parameter, unless
/// it is a constant. Gives the arguments.
static Values capture(LoopBuilder &host, KernelOp kernel) {
  Block &body = kernel.getBody().front();
  LoopBuilder builder(&body.front());
  builder.setLoc(kernel.getLoc());
  Values arguments;
  auto bringIn = [&](Value value) -> Value {
    Operation *maker = value.getDefiningOp();
    if (isa_and_nonnull<arith::ConstantOp, memref::GetGlobalOp>(maker))
      return builder.clone(*maker)->getResult(0);
    arguments.push_back(host.convert(value, host.getI64Type()));
    Value parameter =
        body.addArgument(arguments.back().getType(), builder.getUnknownLoc());
    return builder.convert(parameter, value.getType());
  };
  DenseMap<Value, Value> imported;
  body.walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands()) {
      if (kernel.getBody().isAncestor(use.get().getParentRegion()))
        continue;
      Value &inside = imported[use.get()];
      if (!inside)
        inside = bringIn(use.get());
      use.set(inside);
    }
  });
  return arguments;
}

Values Outliner::launch(LoopBuilder &builder, const Twine &name, bool isFast,
                        Value count, function_ref<Values(Value)> body) {
  Type i64 = builder.getI64Type();
  OpBuilder::InsertPoint host = builder.saveInsertionPoint();
  builder.clearInsertionPoint();
  auto kernel =
      KernelOp::create(builder, name.str(), builder.getFunctionType(i64, {}));
  symbols.insert(kernel);
  if (isFast)
    kernel.setPrecision("fast");
  builder.setInsertionPointToStart(kernel.addEntryBlock());
  Values results =
      body(builder.convert(kernel.getArgument(0), builder.getIndexType()));
  SmallVector<Type> buffers;
  for (Value &result : results) {
    result = builder.convert(result, i64);
    buffers.push_back(
        MemRefType::get({ShapedType::kDynamic}, result.getType()));
  }
  ReturnOp::create(builder, results);

  builder.restoreInsertionPoint(host);
  Values arguments = capture(builder, kernel);
  kernel.setFunctionType(builder.getFunctionType(
      kernel.getBody().getArgumentTypes(), ValueRange(results).getTypes()));
  count = builder.convert(count, i64);
  if (!results.empty())
    return MapOp::create(builder, buffers, kernel.getName(), Value(), count,
                         Value(), Value(), arguments)
        .getResults();
  LaunchOp::create(builder, kernel.getName(), Value(), count, Value(), Value(),
                   arguments);
  return {};
}

static LogicalResult checkBody(scf::ParallelOp loop) {
  auto canPass = [](Type type) { return isScalarType(type) || type.isIndex(); };
  for (Type type : loop.getResultTypes())
    if (!canPass(type))
      return loop.emitError("a parallel loop can reduce only scalars, not ")
             << type << "; reduce each part by itself";
  WalkResult walk = loop.getBody()->walk([&](Operation *op) -> WalkResult {
    if (op->hasTrait<HostOnly>())
      return op->emitOpError("runs on the host, but a parallel loop becomes a "
                             "kernel; write the loop as 'scf.for'");
    for (Value value : op->getOperands())
      if (isa<RngType>(value.getType()) &&
          !loop.getRegion().isAncestor(value.getParentRegion()))
        return op->emitError(
            "a parallel loop cannot use a stream from outside; give each "
            "iteration its own with 'kybos.rng.create'");
    return WalkResult::advance();
  });
  return failure(walk.wasInterrupted());
}

LogicalResult Outliner::offload(scf::ParallelOp loop, bool isFast) {
  if (failed(checkBody(loop)))
    return failure();
  auto origin = loop->getAttrOfType<StringAttr>(originAttrName);
  std::string name =
      (origin ? origin.str() : "scf.parallel") + "." + std::to_string(++loops);
  LoopBuilder builder(loop);
  Values trips = countTrips(builder, loop);
  Value count = builder.product(trips);
  auto iteration = [&](Value number) {
    return iterate(builder, loop, builder.delinearize(number, trips));
  };
  if (loop.getNumResults() == 0) {
    launch(builder, name, isFast, count, iteration);
    return success();
  }

  Value zero = builder.constant(0), one = builder.constant(1);
  Value length = builder.createOrFold<arith::MaxUIOp>(
      builder.divideUp(count, builder.constant(maxRuns)), one);
  Value runs = builder.divideUp(count, length);
  Values partials = launch(builder, name, isFast, runs, [&](Value run) {
    Value first = builder.multiply(run, length);
    Value end = builder.minimum(builder.add(first, length), count);
    Values start = iteration(first);
    if (getConstantIntValue(length) == 1)
      return start;
    return builder.forEach(builder.add(first, one), end, start,
                           [&](ValueRange number, ValueRange totals) {
                             return combine(builder, loop, totals,
                                            iteration(number[0]));
                           });
  });
  auto read = [&](ValueRange buffers, Value index) {
    Values values;
    for (auto [buffer, type] : llvm::zip(buffers, loop.getResultTypes()))
      values.push_back(builder.convert(
          memref::LoadOp::create(builder, buffer, index), type));
    return values;
  };
  Values results = launch(builder, name + ".total", isFast, one, [&](Value) {
    return builder.forEach(
        zero, runs, loop.getInitVals(), [&](ValueRange run, ValueRange totals) {
          return combine(builder, loop, totals, read(partials, run[0]));
        });
  });
  loop.replaceAllUsesWith(read(results, zero));
  return success();
}

static LogicalResult convertForall(scf::ForallOp loop) {
  if (loop.getNumResults() != 0)
    return loop.emitError("gives tensors; run --kybos-import-tensors first");
  LoopBuilder builder(loop);
  auto materialize = [&](SmallVector<OpFoldResult> bounds, int64_t ifNone) {
    Values values = llvm::map_to_vector(
        bounds, [&](OpFoldResult bound) { return builder.materialize(bound); });
    return values.empty() ? Values{builder.constant(ifNone)} : values;
  };
  Values begins = materialize(loop.getMixedLowerBound(), 0);
  Values ends = materialize(loop.getMixedUpperBound(), 1);
  Values steps = materialize(loop.getMixedStep(), 1);
  auto parallel = scf::ParallelOp::create(builder, begins, ends, steps);
  parallel->setDiscardableAttrs(loop->getDiscardableAttrDictionary());
  parallel->setAttr(originAttrName, builder.getStringAttr("scf.forall"));
  builder.setInsertionPointToStart(parallel.getBody());
  builder.inlineBlock(*loop.getBody(), parallel.getInductionVars());
  loop.erase();
  return success();
}

namespace {
struct OffloadLoopsPass : kybos::ir::impl::OffloadLoopsBase<OffloadLoopsPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (collect<scf::ParallelOp, scf::ForallOp>(module).empty())
      return markAllAnalysesPreserved();
    SmallVector<Operation *> foralls = collect<scf::ForallOp>(module);
    for (Operation *op : llvm::reverse(foralls))
      if (failed(convertForall(cast<scf::ForallOp>(op))))
        return signalPassFailure();
    SmallVector<scf::ParallelOp> loops;
    module.walk([&](scf::ParallelOp loop) { loops.push_back(loop); });
    Outliner outliner(module);
    for (scf::ParallelOp loop : loops) {
      FailureOr<bool> fast = isFast(loop);
      if (failed(fast))
        return signalPassFailure();
      if (LoopBuilder builder(loop); isOnDevice(loop))
        loop.replaceAllUsesWith(runInOrder(builder, loop));
      else if (failed(outliner.offload(loop, *fast)))
        return signalPassFailure();
      loop.erase();
    }
  }
};
} // namespace
