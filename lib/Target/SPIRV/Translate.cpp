// `scf` is already as structured as SPIR-V demands, so one walk writes it.

#include "Translate.h"

#include "../Atomics.h"
#include "../Device/Workgroup.h"
#include "Instructions.h"
#include "kybos/Target/Device/Passes.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

#include <bit>

using namespace mlir;
using namespace kybos::ir;
using namespace kybos::ir::spirv;
using enum spv::Op;

namespace {

class EntryTranslator {
public:
  EntryTranslator(Writer &writer, Environment &environment)
      : writer(writer), environment(environment) {}

  LogicalResult run(func::FuncOp entry);

private:
  Id idOf(Value value) const { return ids.lookup(value); }
  void translate(Block &block);
  void translate(Operation *op);
  void translateArithmetic(Operation *op);
  void translate(scf::IfOp branch);
  void translate(scf::WhileOp loop);
  void translate(memref::AtomicRMWOp atomic);
  Words locate(Value memory, Value index, const Words &between);
  Id atomically(memref::AtomicRMWOp atomic, Id word, Id operand);
  void translateInHalves(memref::AtomicRMWOp atomic);

  Writer &writer;
  Environment &environment;
  DenseMap<Value, Id> ids;
  LogicalResult outcome = success();
};

} // namespace

static spv::StorageClass storageOf(Value array) {
  return isShared(array) ? spv::StorageClass::Workgroup
                         : spv::StorageClass::Function;
}

LogicalResult EntryTranslator::run(func::FuncOp entry) {
  auto typeOf = [&](memref::AllocaOp array) {
    return writer.arrayType(array.getType().getElementType(),
                            array.getType().getNumElements());
  };
  Words shared;
  for (auto array : entry.getOps<memref::AllocaOp>())
    if (isShared(array))
      shared.push_back(ids[array] =
                           writer.global(storageOf(array), typeOf(array)));
  environment.openEntry(entry.getName(), entry.getArgumentTypes().drop_front(),
                        shared);
  writer.startBlock(writer.newId());
  for (auto array : entry.getOps<memref::AllocaOp>())
    if (!isShared(array))
      ids[array] = writer.compute(
          OpVariable, writer.pointerType(storageOf(array), typeOf(array)),
          {storageOf(array)});
  environment.openBody();
  ids[entry.getArgument(0)] = environment.readWorkItem();
  for (BlockArgument argument : entry.getArguments().drop_front())
    if (!argument.use_empty())
      ids[argument] = environment.readArgument(argument.getArgNumber() - 1);
  translate(entry.front());
  writer.run(OpReturn);
  writer.run(OpFunctionEnd);
  return outcome;
}

void EntryTranslator::translate(Block &block) {
  for (Operation &op : block.without_terminator())
    translate(&op);
}

/// Whether a constant, read as a float, is 1 or -1.
static bool hasBitsOfOne(TypedAttr constant) {
  APInt bits = isa<FloatAttr>(constant)
                   ? cast<FloatAttr>(constant).getValue().bitcastToAPInt()
                   : cast<IntegerAttr>(constant).getValue();
  bits.clearSignBit();
  return bits.getBitWidth() == 32 ? bits == std::bit_cast<uint32_t>(1.0F)
                                  : bits == std::bit_cast<uint64_t>(1.0);
}

void EntryTranslator::translate(Operation *op) {
  auto in = [&](unsigned number) { return idOf(op->getOperand(number)); };
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](arith::ConstantOp constant) {
        Id id = writer.constant(constant.getValue());
        ids[constant] = hasBitsOfOne(constant.getValue())
                            ? environment.disguise(constant.getType(), id, 0)
                            : id;
      })
      .Case<scf::IfOp, scf::WhileOp, memref::AtomicRMWOp>(
          [&](auto known) { translate(known); })
      .Case([](memref::AllocaOp) {})
      .Case([&](func::CallOp call) {
        if (call.getCallee() != barrierName)
          return translateArithmetic(op);
        using Semantics = spv::MemorySemanticsMask;
        Id group = writer.constant(32, Word(spv::Scope::Workgroup).bits);
        Word order = Semantics::AcquireRelease | Semantics::WorkgroupMemory;
        writer.run(OpControlBarrier,
                   {group, group, writer.constant(32, order.bits)});
      })
      .Case([&](memref::LoadOp load) {
        ids[load] =
            writer.compute(OpLoad, load.getType(),
                           locate(load.getMemref(), load.getIndices()[0], {}));
      })
      .Case([&](memref::StoreOp store) {
        writer.run(OpStore,
                   locate(store.getMemref(), store.getIndices()[0], {in(0)}));
      })
      .Case([&](math::SqrtOp root) {
        ids[root] = environment.squareRoot(root.getType(), in(0));
      })
      .Case([&](math::FmaOp fused) {
        ids[fused] =
            environment.multiplyAdd(fused.getType(), in(0), in(1), in(2));
        environment.keepAsWritten(idOf(fused));
      })
      .Default([&](Operation *) { translateArithmetic(op); });
}

static bool isFloatArithmetic(Operation *op) {
  return isa_and_nonnull<arith::AddFOp, arith::SubFOp, arith::MulFOp,
                         arith::DivFOp>(op);
}

/// A device's compiler may find constants that ours has not, but never in the
/// result of arithmetic on a disguised operand.
static bool needsDisguise(OpOperand &use) {
  Operation *op = use.getOwner();
  bool isSecond = use.getOperandNumber() == 1;
  if (matchPattern(use.get(), m_Constant()))
    return matchPattern(use.get(), m_AnyZeroFloat()) ||
           (isSecond && matchPattern(op->getOperand(0), m_Constant()));
  return !isFloatArithmetic(use.get().getDefiningOp()) ||
         (isSecond && isa<arith::SubFOp>(op));
}

void EntryTranslator::translateArithmetic(Operation *op) {
  spv::Op instruction = findInstruction(op);
  if (instruction == OpNop) {
    outcome = op->emitOpError("has no SPIR-V instruction");
    return;
  }
  Value result = op->getResult(0);
  Words operands;
  for (Value operand : op->getOperands())
    operands.push_back(idOf(operand));
  Id type = writer.type(result.getType());
  if (isa<CastOpInterface>(op) &&
      type == writer.type(op->getOperand(0).getType())) {
    ids[result] = operands[0].bits;
    return;
  }
  if (isFloatArithmetic(op))
    for (OpOperand &use : op->getOpOperands())
      if (unsigned number = use.getOperandNumber(); needsDisguise(use))
        operands[number] =
            environment.disguise(result.getType(), idOf(use.get()), number);
  Id id = ids[result] = writer.compute(instruction, type, operands);
  if (isFloatArithmetic(op))
    environment.keepAsWritten(id);
  else if (instruction == OpSConvert &&
           op->getOperand(0).getType().isInteger(32))
    ids[result] = environment.disguise(result.getType(), id, 0);
}

void EntryTranslator::translate(scf::IfOp branch) {
  bool hasElse =
      branch.getNumResults() != 0 ||
      (branch.elseBlock() && !branch.elseBlock()->without_terminator().empty());
  Id ifTrue = writer.newId(), merge = writer.newId();
  Id ifFalse = hasElse ? writer.newId() : merge;
  writer.run(OpSelectionMerge, {merge, spv::SelectionControlMask::MaskNone});
  writer.run(OpBranchConditional,
             {idOf(branch.getCondition()), ifTrue, ifFalse});
  auto translateSide = [&](Id label, Block *side) {
    writer.startBlock(label);
    translate(*side);
    writer.run(OpBranch, {merge});
    return writer.currentBlock();
  };
  Id trueEnd = translateSide(ifTrue, branch.thenBlock());
  Id falseEnd = hasElse ? translateSide(ifFalse, branch.elseBlock()) : 0;
  writer.startBlock(merge);
  for (auto [number, result] : llvm::enumerate(branch.getResults()))
    ids[result] =
        writer.compute(OpPhi, result.getType(),
                       {idOf(branch.thenYield().getOperand(number)), trueEnd,
                        idOf(branch.elseYield().getOperand(number)), falseEnd});
}

void EntryTranslator::translate(scf::WhileOp loop) {
  std::optional<Id> spareExit = environment.spareExit();
  Id before = writer.currentBlock(), header = writer.newId(),
     test = writer.newId(), body = writer.newId(), next = writer.newId(),
     merge = writer.newId();
  writer.run(OpBranch, {header});

  writer.startBlock(header);
  SmallVector<size_t> nextValues;
  for (auto [state, initial] :
       llvm::zip(loop.getBeforeArguments(), loop.getInits())) {
    ids[state] = writer.compute(OpPhi, state.getType(),
                                {idOf(initial), before, 0, next});
    nextValues.push_back(writer.codeSize() - 2);
  }
  writer.run(OpLoopMerge, {merge, next, spv::LoopControlMask::MaskNone});
  if (spareExit)
    writer.run(OpBranchConditional, {*spareExit, merge, test});
  else
    writer.run(OpBranch, {test});

  writer.startBlock(test);
  translate(*loop.getBeforeBody());
  scf::ConditionOp exit = loop.getConditionOp();
  writer.run(OpBranchConditional, {idOf(exit.getCondition()), body, merge});
  Id testEnd = writer.currentBlock();

  writer.startBlock(body);
  for (auto [argument, value] :
       llvm::zip(loop.getAfterArguments(), exit.getArgs()))
    ids[argument] = idOf(value);
  translate(*loop.getAfterBody());
  for (auto [place, value] :
       llvm::zip(nextValues, loop.getYieldOp().getOperands()))
    writer.patch(place, idOf(value));
  writer.run(OpBranch, {next});
  writer.startBlock(next);
  writer.run(OpBranch, {header});

  writer.startBlock(merge);
  for (auto [result, value] : llvm::zip(loop.getResults(), exit.getArgs())) {
    Words sources{idOf(value), testEnd};
    if (spareExit)
      sources.append(
          {writer.constant(writer.getZeroAttr(result.getType())), header});
    ids[result] = writer.compute(OpPhi, result.getType(), sources);
  }
}

/// The operands of a load or store: the pointer, `between`, and the alignment.
Words EntryTranslator::locate(Value memory, Value index, const Words &between) {
  Type element = getElementTypeOrSelf(memory);
  Words operands{isa<BlockArgument>(memory)
                     ? environment.locate(idOf(memory), element, idOf(index))
                     : writer.compute(OpAccessChain,
                                      writer.pointerType(storageOf(memory),
                                                         writer.type(element)),
                                      {idOf(memory), idOf(index)})};
  operands.append(between);
  operands.append(
      {spv::MemoryAccessMask::Aligned, element.getIntOrFloatBitWidth() / 8});
  return operands;
}

/// `word` counts the memory's 32-bit words.
Id EntryTranslator::atomically(memref::AtomicRMWOp atomic, Id word,
                               Id operand) {
  Type i32 = writer.getI32Type();
  // Lavapipe aborts if the operand is the bits of a float.
  operand = environment.disguise(i32, operand, 0);
  return writer.compute(
      getAtomicKind(atomic).spirvOp, i32,
      {environment.locate(idOf(atomic.getMemref()), i32, word),
       writer.constant(32, Word(spv::Scope::Device).bits),
       /*relaxed=*/writer.constant(32, 0), operand});
}

/// Many devices lack 64-bit atomics. In a sum, whoever wraps the low half
/// carries into the high one, so the memory is right once all are done.
void EntryTranslator::translateInHalves(memref::AtomicRMWOp atomic) {
  Type i32 = writer.getI32Type(), i64 = writer.getI64Type();
  Id index = idOf(atomic.getIndices()[0]), value = idOf(atomic.getValue());
  Id lowWord = writer.compute(OpIAdd, i64, {index, index});
  Id highWord = writer.compute(OpIAdd, i64, {lowWord, writer.constant(64, 1)});
  Id lowBefore =
      atomically(atomic, lowWord, writer.compute(OpUConvert, i32, {value}));
  if (getAtomicKind(atomic).halves == InHalves::WithCarry)
    value = writer.compute(
        OpIAdd, i64, {value, writer.compute(OpUConvert, i64, {lowBefore})});
  Id high = writer.compute(OpShiftRightLogical, i64,
                           {value, writer.constant(64, 32)});
  atomically(atomic, highWord, writer.compute(OpUConvert, i32, {high}));
}

void EntryTranslator::translate(memref::AtomicRMWOp atomic) {
  if (atomic.getType().isInteger(64))
    return translateInHalves(atomic);
  ids[atomic] =
      atomically(atomic, idOf(atomic.getIndices()[0]), idOf(atomic.getValue()));
}

LogicalResult kybos::ir::spirv::translate(ModuleOp module, Writer &writer,
                                          Environment &environment) {
  for (auto entry : module.getOps<func::FuncOp>())
    if (!entry.isExternal() &&
        failed(EntryTranslator(writer, environment).run(entry)))
      return failure();
  return success();
}
