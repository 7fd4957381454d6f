#include "Instructions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using enum spv::Op;

static spv::Op findComparison(arith::CmpIPredicate predicate) {
  return llvm::StringSwitch<spv::Op>(stringifyEnum(predicate))
      .Case("eq", OpIEqual)
      .Case("ne", OpINotEqual)
      .Case("slt", OpSLessThan)
      .Case("sle", OpSLessThanEqual)
      .Case("sgt", OpSGreaterThan)
      .Case("sge", OpSGreaterThanEqual)
      .Case("ult", OpULessThan)
      .Case("ule", OpULessThanEqual)
      .Case("ugt", OpUGreaterThan)
      .Case("uge", OpUGreaterThanEqual)
      .Default(OpNop);
}

static spv::Op findComparison(arith::CmpFPredicate predicate) {
  return llvm::StringSwitch<spv::Op>(stringifyEnum(predicate))
      .Case("oeq", OpFOrdEqual)
      .Case("one", OpFOrdNotEqual)
      .Case("olt", OpFOrdLessThan)
      .Case("ole", OpFOrdLessThanEqual)
      .Case("ogt", OpFOrdGreaterThan)
      .Case("oge", OpFOrdGreaterThanEqual)
      .Case("ueq", OpFUnordEqual)
      .Case("une", OpFUnordNotEqual)
      .Case("ult", OpFUnordLessThan)
      .Case("ule", OpFUnordLessThanEqual)
      .Case("ugt", OpFUnordGreaterThan)
      .Case("uge", OpFUnordGreaterThanEqual)
      .Default(OpNop);
}

spv::Op kybos::ir::spirv::findInstruction(Operation *op) {
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    return findComparison(compare.getPredicate());
  if (auto compare = dyn_cast<arith::CmpFOp>(op))
    return findComparison(compare.getPredicate());
  if (op->getNumResults() != 1)
    return OpNop;
  bool isLogical = op->getResult(0).getType().isInteger(1);
  return llvm::StringSwitch<spv::Op>(op->getName().getStringRef())
      .Case("arith.addi", OpIAdd)
      .Case("arith.subi", OpISub)
      .Case("arith.muli", OpIMul)
      .Case("arith.divsi", OpSDiv)
      .Case("arith.divui", OpUDiv)
      .Case("arith.remui", OpUMod)
      .Case("arith.andi", isLogical ? OpLogicalAnd : OpBitwiseAnd)
      .Case("arith.ori", isLogical ? OpLogicalOr : OpBitwiseOr)
      .Case("arith.xori", isLogical ? OpLogicalNotEqual : OpBitwiseXor)
      .Case("arith.shli", OpShiftLeftLogical)
      .Case("arith.shrui", OpShiftRightLogical)
      .Case("arith.shrsi", OpShiftRightArithmetic)
      .Case("arith.addf", OpFAdd)
      .Case("arith.subf", OpFSub)
      .Case("arith.mulf", OpFMul)
      .Case("arith.divf", OpFDiv)
      .Case("arith.negf", OpFNegate)
      .Case("arith.select", OpSelect)
      .Case("arith.bitcast", OpBitcast)
      .Cases({"arith.extui", "arith.trunci", "arith.index_castui"}, OpUConvert)
      .Cases({"arith.extsi", "arith.index_cast"}, OpSConvert)
      .Cases({"arith.extf", "arith.truncf"}, OpFConvert)
      .Case("arith.sitofp", OpConvertSToF)
      .Case("arith.uitofp", OpConvertUToF)
      .Case("arith.fptosi", OpConvertFToS)
      .Case("arith.fptoui", OpConvertFToU)
      .Default(OpNop);
}
