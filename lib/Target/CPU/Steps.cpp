#include "Steps.h"

#include "kybos/Transforms/Arrays.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace kybos::ir;

namespace {

/// A local array that holds a value of this type.
struct Variable {
  Value memory;
  Type type;
};
using Variables = SmallVector<Variable>;

class Cutter {
public:
  explicit Cutter(SteppedKernel &kernel)
      : kernel(kernel), body(kernel.function->getBody().front()),
        builder(kernel.function->getLoc(), body.getTerminator()) {}

  void run();

private:
  Variable declare(Type type);
  Variables declare(TypeRange types);
  Value load(Variable variable);
  void store(Value value, Variable variable);
  void load(ValueRange replaced, const Variables &variables);
  void store(ValueRange values, const Variables &variables);

  int32_t newStep() { return stepCount++; }
  void begin(int32_t step);
  void jump(int32_t step);
  void jump(Value condition, int32_t ifTrue, int32_t ifFalse);

  bool isSameForAllItems(Operation *op) const;
  void cut(Block &block);
  void cut(scf::IfOp choice);
  void cut(scf::WhileOp loop);
  void isolate(scf::WhileOp loop);
  void passValuesBetweenSteps();

  SteppedKernel &kernel;
  Block &body;
  ImplicitLocOpBuilder builder;
  DenseSet<Operation *> aroundLoops;
  Variable next;
  Value zero;
  /// What precedes it in the body is not part of any step.
  Operation *firstStep = nullptr;
  SmallVector<scf::IfOp> steps;
  int32_t stepCount = SteppedKernel::start;
};

} // namespace

/// What an op uses and does not define. MLIR's helper would leave out the
/// values of other steps, whose regions do not enclose it.
static SetVector<Value> findInputs(Operation *op) {
  SetVector<Value> inputs;
  op->walk([&](Operation *user) {
    for (Value operand : user->getOperands())
      if (!op->isAncestor(operand.getParentBlock()->getParentOp()))
        inputs.insert(operand);
  });
  return inputs;
}

Variable Cutter::declare(Type type) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(&body);
  Type stored = type.isIndex()      ? builder.getI64Type()
                : type.isInteger(1) ? builder.getI32Type()
                                    : type;
  return {memref::AllocaOp::create(builder, MemRefType::get({1}, stored)),
          type};
}

Variables Cutter::declare(TypeRange types) {
  return llvm::map_to_vector(types, [&](Type type) { return declare(type); });
}

Value Cutter::load(Variable variable) {
  Expr stored(builder, memref::LoadOp::create(builder, variable.memory, zero));
  if (variable.type.isIndex())
    return toIndex(stored);
  return variable.type.isInteger(1) ? stored < 0 : stored;
}

void Cutter::store(Value value, Variable variable) {
  if (variable.type.isIndex())
    value = arith::IndexCastOp::create(builder, builder.getI64Type(), value);
  else if (variable.type.isInteger(1))
    value = resizeSigned({builder, value}, 32);
  memref::StoreOp::create(builder, value, variable.memory, zero);
}

void Cutter::load(ValueRange replaced, const Variables &variables) {
  for (auto [value, variable] : llvm::zip_equal(replaced, variables))
    value.replaceAllUsesWith(load(variable));
}

void Cutter::store(ValueRange values, const Variables &variables) {
  for (auto [value, variable] : llvm::zip_equal(values, variables))
    store(value, variable);
}

void Cutter::begin(int32_t step) {
  builder.setInsertionPoint(body.getTerminator());
  steps.push_back(scf::IfOp::create(builder,
                                    equal(Expr(builder, load(next)), step),
                                    /*withElseRegion=*/false));
  builder.setInsertionPoint(steps.back().thenYield());
}

void Cutter::jump(int32_t step) { store(intConstant(builder, 32, step), next); }

void Cutter::jump(Value condition, int32_t ifTrue, int32_t ifFalse) {
  store(select({builder, condition}, intConstant(builder, 32, ifTrue),
               intConstant(builder, 32, ifFalse)),
        next);
}

/// Such an op stays out of the steps, where its results would become vectors.
bool Cutter::isSameForAllItems(Operation *op) const {
  // A loop may be endless for arguments that the kernel keeps from it.
  if (!isMemoryEffectFree(op) || op->walk([](scf::WhileOp) {
                                     return WalkResult::interrupt();
                                   }).wasInterrupted())
    return false;
  return llvm::all_of(findInputs(op), [&](Value input) {
    return input.getParentBlock() == &body && input != body.getArgument(0);
  });
}

void Cutter::cut(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(block.without_terminator())) {
    builder.setLoc(op.getLoc());
    if (kernel.pausable.contains(&op))
      isolate(cast<scf::WhileOp>(op));
    else if (aroundLoops.contains(&op) && isa<scf::IfOp>(op))
      cut(cast<scf::IfOp>(op));
    else if (aroundLoops.contains(&op))
      cut(cast<scf::WhileOp>(op));
    else if (isa<memref::AllocaOp>(op) || isSameForAllItems(&op))
      op.moveBefore(firstStep);
    else
      op.moveBefore(steps.back().thenYield());
  }
}

void Cutter::cut(scf::IfOp choice) {
  Variables results = declare(choice.getResultTypes());
  int32_t join = newStep();
  std::array sides{newStep(), choice.elseBlock() ? newStep() : join};
  jump(choice.getCondition(), sides[0], sides[1]);
  for (auto [side, region] : llvm::zip(sides, choice->getRegions())) {
    if (region.empty())
      continue;
    begin(side);
    cut(region.front());
    store(region.front().getTerminator()->getOperands(), results);
    jump(join);
  }
  begin(join);
  load(choice.getResults(), results);
  choice.erase();
}

void Cutter::cut(scf::WhileOp loop) {
  Variables carried = declare(loop.getInits().getTypes());
  Variables forwarded = declare(loop.getResultTypes());
  int32_t test = newStep(), trip = newStep(), end = newStep();
  store(loop.getInits(), carried);
  jump(test);

  begin(test);
  load(loop.getBeforeArguments(), carried);
  cut(*loop.getBeforeBody());
  store(loop.getConditionOp().getArgs(), forwarded);
  jump(loop.getConditionOp().getCondition(), trip, end);

  begin(trip);
  load(loop.getAfterArguments(), forwarded);
  cut(*loop.getAfterBody());
  store(loop.getYieldOp().getResults(), carried);
  jump(test);

  begin(end);
  load(loop.getResults(), forwarded);
  loop.erase();
}

void Cutter::isolate(scf::WhileOp loop) {
  Variables carried = declare(loop.getInits().getTypes());
  int32_t running = newStep(), end = newStep();
  store(loop.getInits(), carried);
  jump(running);

  begin(running);
  for (auto [first, variable] : llvm::zip(loop.getInitsMutable(), carried)) {
    first.set(load(variable));
    kernel.pausable[loop].push_back(variable.memory);
  }
  loop->moveBefore(steps.back().thenYield());
  jump(end);
  begin(end);
}

void Cutter::passValuesBetweenSteps() {
  DenseMap<Value, Variable> variables;
  for (scf::IfOp step : steps) {
    DenseMap<Value, Value> loaded;
    for (Value input : findInputs(step)) {
      if (input.getParentBlock() == &body)
        continue;
      auto [entry, isNew] = variables.try_emplace(input);
      if (isNew) {
        entry->second = declare(input.getType());
        builder.setInsertionPointAfterValue(input);
        store(input, entry->second);
      }
      builder.setInsertionPointToStart(step.thenBlock());
      loaded[input] = load(entry->second);
    }
    step.getThenRegion().walk([&](Operation *op) {
      for (OpOperand &operand : op->getOpOperands())
        if (Value value = loaded.lookup(operand.get()))
          operand.set(value);
    });
  }
}

void Cutter::run() {
  for (Operation *op : kernel.pausable.keys())
    while ((op = op->getParentOp()) != body.getParentOp())
      aroundLoops.insert(op);
  Block &original =
      *builder.createBlock(body.getParent(), body.getParent()->end());
  original.getOperations().splice(original.end(), body.getOperations());
  builder.setInsertionPointToEnd(&body);
  zero = arith::ConstantIndexOp::create(builder, 0);
  func::ReturnOp::create(builder);
  next = declare(builder.getI32Type());
  kernel.step = next.memory;

  begin(newStep());
  firstStep = zero.getDefiningOp()->getNextNode();
  cut(original);
  jump(SteppedKernel::done);
  original.erase();
  passValuesBetweenSteps();
}

SteppedKernel::SteppedKernel(func::FuncOp kernel, const Loops &loops) {
  function = cast<func::FuncOp>(kernel->clone(copies));
  for (Operation *loop : loops)
    pausable.try_emplace(copies.lookup(loop));
  Cutter(*this).run();
}
