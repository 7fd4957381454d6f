#include "Faults.h"

#include "kybos/Transforms/Arrays.h"
#include "kybos/Transforms/Passes.h"

using namespace mlir;

namespace kybos::ir {

static constexpr size_t maxPathNotes = 6;

static BlockArgument findWrittenParameter(Operation *op) {
  Value written;
  if (auto store = dyn_cast<memref::StoreOp>(op))
    written = stripCasts(store.getMemRef());
  else if (auto atomic = dyn_cast<memref::AtomicRMWOp>(op))
    written = stripCasts(atomic.getMemref());
  else if (auto add = dyn_cast<TallyAddOp>(op))
    written = add.getTally();
  else if (auto append = dyn_cast<BankAppendOp>(op))
    written = append.getBank();
  return dyn_cast_or_null<BlockArgument>(written);
}

static bool canFollow(Operation *op) {
  if (isa<CallOpInterface>(op) ||
      (op->getNumRegions() != 0 &&
       !isa<scf::IfOp, scf::ForOp, scf::WhileOp>(op)))
    return false;
  return llvm::none_of(op->getOperandTypes(), llvm::IsaPred<ShapedType>) ||
         isa<memref::LoadOp, memref::StoreOp, memref::DimOp, memref::CastOp,
             ReturnOp>(op);
}

LogicalResult checkStructure(KernelOp kernel) {
  if (!kernel.getBody().hasOneBlock())
    return kernel.emitError("a derivative needs a kernel of one block; use "
                            "--kybos-prepare, which arranges that");
  WalkResult walk =
      kernel.getBody().walk<WalkOrder::PreOrder>([](Operation *op) {
        if (BlockArgument parameter = findWrittenParameter(op))
          return WalkResult(
              emitError(op->getLoc(), "this writes `")
              << getParameterName(parameter)
              << "`, and only a kernel that writes no argument has "
                 "derivatives; return the value instead");
        if (!canFollow(op))
          return WalkResult(
              emitError(op->getLoc(), "a derivative cannot follow this '")
              << op->getName()
              << "'; use --kybos-prepare, and neither choose an array at run "
                 "time nor carry one through a loop");
        return WalkResult::advance();
      });
  return failure(walk.wasInterrupted());
}

static std::string describe(OpOperand &operand) {
  Operation *op = operand.getOwner();
  if (auto draw = dyn_cast<DrawOpInterface>(op)) {
    const Distribution &distribution = draw.getDistribution();
    return ("`" +
            Twine(
                distribution.parameters[operand.getOperandNumber() - 1].name) +
            "` of this " + distribution.name + " draw")
        .str();
  }
  return ("operand " + Twine(operand.getOperandNumber()) + " of '" +
          op->getName().getStringRef() + "'")
      .str();
}

static StringRef describeJump(Operation *op) {
  if (isa<arith::CmpFOp>(op))
    return "comparison";
  if (isa<arith::FPToSIOp, arith::FPToUIOp>(op))
    return "cast to an integer";
  if (isa<arith::BitcastOp>(op))
    return "use of a float's bits";
  if (isa<arith::RemFOp>(op))
    return "remainder";
  return isa<math::CopySignOp>(op) ? "copy of a sign" : "rounding";
}

/// One note for each line, and only the ends of a long path.
static void showPath(InFlightDiagnostic &error, const Fault &fault,
                     StringRef name) {
  SmallVector<FileLineColLoc> lines;
  auto isSameLine = [](FileLineColLoc first, FileLineColLoc second) {
    return second && first.getFilename() == second.getFilename() &&
           first.getLine() == second.getLine();
  };
  auto end =
      fault.operand->getOwner()->getLoc()->findInstanceOf<FileLineColLoc>();
  for (Operation *op : fault.path)
    if (auto line = op->getLoc()->findInstanceOf<FileLineColLoc>();
        line && !isSameLine(line, end) &&
        (lines.empty() || !isSameLine(line, lines.back())))
      lines.push_back(line);
  if (lines.size() > maxPathNotes)
    lines.erase(lines.begin() + maxPathNotes / 2,
                lines.end() - maxPathNotes / 2);
  for (auto [number, line] : llvm::enumerate(lines))
    error.attachNote(line) << (number == 0 ? name + " gets there from here"
                                           : Twine("and then through here"));
}

/// As in `rng.random() < p`.
static bool isCoinToss(OpOperand &operand) {
  Operation *op = operand.getOwner();
  if (!isa<arith::CmpFOp>(op))
    return false;
  auto draw = op->getOperand(1 - operand.getOperandNumber())
                  .getDefiningOp<DrawOpInterface>();
  return draw && draw.getDistribution().name == "uniform";
}

static void addHints(InFlightDiagnostic &error, const Fault &fault,
                     StringRef name) {
  if (isCoinToss(*fault.operand))
    error << "\nIf this decides an event by its chance p, write "
             "rng.bernoulli(p), which has a derivative under either method.";
  if (llvm::any_of(fault.path, llvm::IsaPred<memref::StoreOp>))
    error << "\nA local array depends on " << name
          << " if any of its elements does, so keep those that do not in an "
             "array of their own.";
}

void report(const Fault &fault, GradientMethod method) {
  Operation *op = fault.operand->getOwner();
  std::string name = "`" + getParameterName(fault.input) + "`";
  bool usesScores = method == GradientMethod::Score;
  InFlightDiagnostic error = emitError(op->getLoc());
  if (fault.dependence == Dependence::Jump) {
    error << "this " << describeJump(op) << " depends on " << name
          << ", so the result can jump, and its derivative would miss the "
             "jump. There are three ways out:\n  "
          << (usesScores ? "keep" : "use") << " method=\"score\", and let "
          << name << " get here only as a parameter of draws\n"
          << "  smooth the jump with kb.smooth_step(x, width)\n"
          << "  if the jump is harmless, wrap the value in kb.stop_gradient(x)";
    addHints(error, fault, name);
  } else if (fault.dependence == Dependence::MovingEdge) {
    error << describe(*fault.operand) << " depends on " << name
          << " and moves an edge of the draw's support, which a score would "
             "miss; use method=\"pathwise\"";
  } else {
    error << describe(*fault.operand) << " depends on " << name
          << ", and has no rule for its derivative; ";
    Dependence otherwise = dependenceOf(op, fault.operand->getOperandNumber(),
                                        usesScores ? GradientMethod::Pathwise
                                                   : GradientMethod::Score);
    if (otherwise == Dependence::Smooth || otherwise == Dependence::Scored)
      error << "use method=\"" << (usesScores ? "pathwise" : "score")
            << "\", or ";
    error << "hold it fixed with kb.stop_gradient(x)";
  }
  showPath(error, fault, name);
}

} // namespace kybos::ir
