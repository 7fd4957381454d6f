// Until the frame is laid out, a slot is an alloca that stands where its life
// begins. The parts are only ever called by the whole, and not by each other.

#include "SharedFrame.h"

#include "kybos/Target/LLVM/Memory.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;

namespace kybos::ir {

static constexpr int64_t cacheLine = 64;

bool isRepeatable(Operation *op) {
  return op->getNumOperands() == 0 && op->getNumRegions() == 0 &&
         op->getNumResults() == 1 && isPure(op);
}

static func::FuncOp functionOf(Operation *op) {
  return op->getParentOfType<func::FuncOp>();
}

static func::FuncOp functionOf(Value value) {
  return value.getParentRegion()->getParentOfType<func::FuncOp>();
}

/// The type that all uses of some memory load or store, if that is all they do.
static Type findOnlyAccess(LLVM::AllocaOp memory) {
  Type only;
  for (Operation *user : memory->getUsers()) {
    Type type;
    if (auto load = dyn_cast<LLVM::LoadOp>(user))
      type = load.getType();
    else if (auto store = dyn_cast<LLVM::StoreOp>(user);
             store && store.getValue() != memory.getResult())
      type = store.getValue().getType();
    if (!type || (only && type != only))
      return {};
    only = type;
  }
  return only;
}

SharedFrame::SharedFrame(func::FuncOp whole)
    : whole(whole), symbols(whole->getParentOp()),
      layout(DataLayout::closest(whole)) {
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(whole.getLoc(), &whole.front());
  one = intConstant(builder, 64, 1);
  frame = LLVM::AllocaOp::create(builder, pointerType(builder),
                                 builder.getI8Type(), one, cacheLine);
}

Value SharedFrame::addSlot(Type type, Operation *first) {
  ImplicitLocOpBuilder builder(first->getLoc(), first);
  return LLVM::AllocaOp::create(builder, pointerType(builder), type, one);
}

void SharedFrame::addPart(ArrayRef<Operation *> ops) {
  ImplicitLocOpBuilder builder(ops.front()->getLoc(), whole.getContext());
  auto part = func::FuncOp::create(
      builder, ("part." + Twine(parts.size()) + "." + whole.getName()).str(),
      builder.getFunctionType(pointerType(builder), {}));
  part.setPrivate();
  part->setAttr(
      "llvm.linkage",
      LLVM::LinkageAttr::get(whole.getContext(), LLVM::Linkage::Internal));
  symbols.insert(part);
  Block *body = part.addEntryBlock();
  builder.setInsertionPointAfter(ops.back());
  parts[part] = func::CallOp::create(builder, part, frame.getResult());
  for (Operation *op : ops)
    op->moveBefore(body, body->end());
  builder.setInsertionPointToEnd(body);
  func::ReturnOp::create(builder);
}

/// Where in the whole an op runs.
Operation *SharedFrame::siteOf(Operation *op) const {
  Operation *call = parts.lookup(functionOf(op));
  return call ? call : op;
}

Value SharedFrame::slotOf(Value value) {
  Value &slot = slots[value];
  if (slot)
    return slot;
  Operation *source = value.getDefiningOp();
  Operation *last = source ? source : frame.getOperation();
  ImplicitLocOpBuilder builder(value.getLoc(), last->getNextNode());
  slot = addSlot(value.getType(), siteOf(last));
  storeTo({builder, value}, slot);
  return slot;
}

/// A part loads a value once, and outside its loops.
void SharedFrame::loadForeignValues(func::FuncOp function) {
  DenseMap<Value, Value> loaded;
  function.getBody().walk([&](Operation *op) {
    for (OpOperand &operand : op->getOpOperands()) {
      Value value = operand.get();
      if (functionOf(value) == function ||
          value.getDefiningOp<LLVM::AllocaOp>())
        continue;
      Value &own = loaded[value];
      if (!own || function == whole) {
        ImplicitLocOpBuilder builder(
            op->getLoc(), function == whole
                              ? op
                              : function.front().findAncestorOpInBlock(*op));
        Operation *source = value.getDefiningOp();
        if (source && isRepeatable(source)) {
          own = builder.clone(*source)->getResult(0);
        } else {
          own = loadFrom(builder, value.getType(), slotOf(value));
          // LLVM would otherwise try to cluster each load with all the others.
          own.getDefiningOp<LLVM::LoadOp>().setVolatile_(true);
        }
      }
      operand.set(own);
    }
  });
}

/// Gives each part that uses a variable a copy, which LLVM can promote.
void SharedFrame::keepInRegisters(LLVM::AllocaOp variable) {
  Type type = findOnlyAccess(variable);
  if (!type)
    return;
  llvm::MapVector<Operation *, SmallVector<OpOperand *>> uses;
  for (OpOperand &use : variable->getUses())
    uses[functionOf(use.getOwner())].push_back(&use);
  for (auto &[function, own] : uses) {
    if (function == whole)
      continue;
    Block &body = cast<func::FuncOp>(function).front();
    auto builder = ImplicitLocOpBuilder::atBlockBegin(variable.getLoc(), &body);
    Value copy = allocateOnStack(builder, type, 1);
    storeTo(loadFrom(builder, type, variable), copy);
    builder.setInsertionPoint(body.getTerminator());
    storeTo(loadFrom(builder, type, copy), variable);
    for (OpOperand *use : own)
      use->set(copy);
  }
}

int64_t SharedFrame::append(int64_t bytes) {
  auto offset = static_cast<int64_t>(llvm::alignTo(
      size, std::min<uint64_t>(llvm::PowerOf2Ceil(bytes + !bytes), cacheLine)));
  size = offset + bytes;
  return offset;
}

/// Slots whose lives do not meet share their room, or a long kernel would
/// overflow the stack.
void SharedFrame::layOut(Block &block) {
  DenseMap<Operation *, SmallVector<std::pair<int64_t, int64_t>>> endingAt;
  for (Operation &op : block) {
    if (auto slot = dyn_cast<LLVM::AllocaOp>(op); slot && slot != frame) {
      auto bytes = static_cast<int64_t>(layout.getTypeSize(slot.getElemType()));
      if (&block != &whole.front()) {
        SmallVector<int64_t> &vacant = vacancies[bytes];
        offsets[slot] = vacant.empty() ? append(bytes) : vacant.pop_back_val();
        Operation *last = slot;
        for (Operation *user : slot->getUsers())
          if (Operation *site = block.findAncestorOpInBlock(*siteOf(user));
              last->isBeforeInBlock(site))
            last = site;
        endingAt[last].emplace_back(bytes, offsets[slot]);
      } else if (llvm::any_of(slot->getUsers(), [&](Operation *user) {
                   return functionOf(user) != whole;
                 })) {
        offsets[slot] = append(bytes);
      }
    }
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        layOut(inner);
    for (auto [bytes, offset] : endingAt.lookup(&op))
      vacancies[bytes].push_back(offset);
  }
}

void SharedFrame::connect() {
  for (auto variable : whole.getOps<LLVM::AllocaOp>())
    keepInRegisters(variable);
  loadForeignValues(whole);
  for (Operation *part : parts.keys())
    loadForeignValues(cast<func::FuncOp>(part));

  layOut(whole.front());
  frame.setElemType(LLVM::LLVMArrayType::get(frame.getElemType(), size));
  for (auto [slot, offset] : offsets) {
    for (OpOperand &use : llvm::make_early_inc_range(slot->getUses())) {
      // LLVM's scheduler would otherwise relate each store to all the others.
      if (auto store = dyn_cast<LLVM::StoreOp>(use.getOwner());
          store && slot->getBlock() != &whole.front())
        store.setVolatile_(true);
      func::FuncOp function = functionOf(use.getOwner());
      ImplicitLocOpBuilder builder(use.getOwner()->getLoc(), use.getOwner());
      Value start = function == whole ? frame.getResult()
                                      : Value(function.getArgument(0));
      use.set(byteAddress(builder, start, offset));
    }
    slot->erase();
  }
}

} // namespace kybos::ir
