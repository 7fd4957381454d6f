// Two searches meet here. One goes forward from each input along the edges that
// carry a derivative. The other goes back from the results along everything
// that bears on them, so that it also finds the jumps.

#include "Activity.h"

#include "Faults.h"
#include "Flow.h"
#include "kybos/Transforms/Arrays.h"
#include "kybos/Transforms/Passes.h"

using namespace mlir;

namespace kybos::ir {
namespace {

/// An op stands for whether, and how often, its regions run.
using Node = llvm::PointerUnion<Value, Operation *>;

struct Step {
  Value value;
  Operation *through;
};

/// For each value that changes with an input, the step by which it is reached.
using Reached = llvm::DenseMap<Value, Step>;

class Graph {
public:
  Graph(KernelOp kernel, GradientMethod method) : method(method) {
    kernel.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) { add(op); });
  }

  Reached reachFrom(Value input) const;
  DenseSet<Node> findNeededBy(SmallVector<Node> roots) const;

  /// The float operands whose results do not simply follow them.
  SmallVector<std::pair<OpOperand *, Dependence>> irregular;
  /// The parameters of draws that follow them by an implicit derivative.
  SmallVector<OpOperand *> implicit;

private:
  void add(Operation *op);
  void addRegions(Operation *op);
  void addPlain(Operation *op);
  void carry(Value from, Value to, Operation *through);

  GradientMethod method;
  DenseMap<Value, SmallVector<Step, 2>> followers;
  DenseMap<Node, SmallVector<Node, 2>> needs;
};

} // namespace

/// The branches and loops round an op.
static SmallVector<Node> guardsOf(Operation *op) {
  SmallVector<Node> guards;
  while (!isa<KernelOp>(op = op->getParentOp()))
    guards.emplace_back(op);
  return guards;
}

void Graph::carry(Value from, Value to, Operation *through) {
  needs[to].emplace_back(from);
  if (isa<FloatType>(getElementTypeOrSelf(from)))
    followers[from].push_back({to, through});
}

void Graph::addRegions(Operation *op) {
  llvm::append_range(needs[op], controlsOf(op));
  if (auto loop = dyn_cast<scf::ForOp>(op))
    needs[loop.getInductionVar()].emplace_back(op);
  for (const Channel &channel : channelsOf(op))
    for (Value target : channel.targets) {
      needs[target].emplace_back(op);
      for (OpOperand *source : channel.sources)
        carry(source->get(), target, nullptr);
    }
}

void Graph::addPlain(Operation *op) {
  Value result = op->getResult(0);
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isa<FloatType>(operand.get().getType())) {
      for (Value each : op->getResults())
        needs[each].emplace_back(operand.get());
      continue;
    }
    Dependence dependence =
        dependenceOf(op, operand.getOperandNumber(), method);
    if (dependence == Dependence::Smooth) {
      carry(operand.get(), result, op);
      if (isImplicit(op, operand.getOperandNumber()))
        implicit.push_back(&operand);
    } else if (dependence != Dependence::None) {
      needs[result].emplace_back(operand.get());
      irregular.emplace_back(&operand, dependence);
    }
  }
}

void Graph::add(Operation *op) {
  if (auto load = dyn_cast<memref::LoadOp>(op)) {
    carry(stripCasts(load.getMemRef()), load, op);
    llvm::append_range(needs[load.getResult()], load.getIndices());
  } else if (auto store = dyn_cast<memref::StoreOp>(op)) {
    Value array = stripCasts(store.getMemRef());
    carry(store.getValue(), array, op);
    llvm::append_range(needs[array], store.getIndices());
    llvm::append_range(needs[array], guardsOf(op));
  } else if (op->getNumRegions() != 0) {
    addRegions(op);
  } else if (op->getNumResults() != 0 &&
             !isa<memref::DimOp, memref::CastOp>(op)) {
    addPlain(op);
  }
}

Reached Graph::reachFrom(Value input) const {
  Reached reached{{input, {}}};
  // Breadth first, so that an error shows the shortest path.
  SmallVector<Value> queue{input};
  for (size_t next = 0; next < queue.size(); ++next) {
    Value from = queue[next];
    if (auto found = followers.find(from); found != followers.end())
      for (Step step : found->second)
        if (reached.try_emplace(step.value, Step{from, step.through}).second)
          queue.push_back(step.value);
  }
  return reached;
}

DenseSet<Node> Graph::findNeededBy(SmallVector<Node> roots) const {
  DenseSet<Node> needed;
  while (!roots.empty()) {
    Node node = roots.pop_back_val();
    if (auto found = needs.find(node);
        needed.insert(node).second && found != needs.end())
      roots.append(found->second);
  }
  return needed;
}

static SmallVector<Operation *> pathTo(Value value, const Reached &reached) {
  SmallVector<Operation *> path;
  for (Step step = reached.at(value); step.value; step = reached.at(step.value))
    if (step.through)
      path.push_back(step.through);
  std::reverse(path.begin(), path.end());
  return path;
}

FailureOr<Activity> Activity::analyze(KernelOp kernel,
                                      ArrayRef<BlockArgument> inputs,
                                      GradientMethod method) {
  if (failed(checkStructure(kernel)))
    return failure();
  Graph graph(kernel, method);
  SmallVector<Reached> reached = llvm::map_to_vector(
      inputs, [&](Value input) { return graph.reachFrom(input); });
  auto findInput = [&](Value value) {
    return llvm::find_if(
        reached, [&](const Reached &each) { return each.contains(value); });
  };

  Activity activity;
  activity.inputs.assign(inputs);
  SmallVector<Node> roots;
  for (Value result : kernel.getBody().front().getTerminator()->getOperands())
    roots.emplace_back(stripCasts(result));
  for (auto [operand, dependence] : graph.irregular) {
    Operation *draw = operand->getOwner();
    if (dependence == Dependence::Scored &&
        findInput(operand->get()) != reached.end() &&
        activity.scored.insert(draw).second) {
      roots.emplace_back(draw->getResult(0));
      roots.append(guardsOf(draw));
    }
  }
  DenseSet<Node> needed = graph.findNeededBy(std::move(roots));

  for (auto [operand, dependence] : graph.irregular) {
    Reached *input = findInput(operand->get());
    if (dependence == Dependence::Scored || input == reached.end() ||
        !needed.contains(Value(operand->getOwner()->getResult(0))))
      continue;
    report({operand, dependence, inputs[input - reached.begin()],
            pathTo(operand->get(), *input)},
           method);
    return failure();
  }
  DenseSet<Operation *> independent = activity.scored;
  for (OpOperand *operand : graph.implicit)
    if (findInput(operand->get()) != reached.end() &&
        needed.contains(Value(operand->getOwner()->getResult(0))))
      independent.insert(operand->getOwner());
  if (failed(checkSharedStreams(kernel, independent)))
    return failure();

  for (auto [number, each] : llvm::enumerate(reached))
    for (Value value : llvm::make_first_range(each))
      if (needed.contains(value))
        activity.active.try_emplace(value, inputs.size())
            .first->second.set(number);
  return activity;
}

bool Activity::isActive(Value value) const {
  return active.contains(stripCasts(value));
}

bool Activity::isActive(Value value, size_t input) const {
  auto found = active.find(stripCasts(value));
  return found != active.end() && found->second.test(input);
}

} // namespace kybos::ir
