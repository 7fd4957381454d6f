#include "Atomics.h"

using namespace mlir;

namespace kybos::ir {

static const AtomicKind *findAtomicKind(memref::AtomicRMWOp atomic) {
  using Kind = arith::AtomicRMWKind;
  using Llvm = LLVM::AtomicBinOp;
  using enum spv::Op;
  static constexpr AtomicKind kinds[] = {
      {Kind::addi, Llvm::add, OpAtomicIAdd, InHalves::WithCarry},
      {Kind::andi, Llvm::_and, OpAtomicAnd, InHalves::Independent},
      {Kind::ori, Llvm::_or, OpAtomicOr, InHalves::Independent},
      {Kind::xori, Llvm::_xor, OpAtomicXor, InHalves::Independent},
      {Kind::maxs, Llvm::max, OpAtomicSMax, InHalves::Impossible},
      {Kind::maxu, Llvm::umax, OpAtomicUMax, InHalves::Impossible},
      {Kind::mins, Llvm::min, OpAtomicSMin, InHalves::Impossible},
      {Kind::minu, Llvm::umin, OpAtomicUMin, InHalves::Impossible},
  };
  for (const AtomicKind &row : kinds)
    if (row.kind == atomic.getKind())
      return &row;
  return nullptr;
}

/// Empty if there is none.
static StringRef findObstacle(memref::AtomicRMWOp atomic,
                              const AtomicSupport &support) {
  const AtomicKind *kind = findAtomicKind(atomic);
  bool isWide = atomic.getType().isInteger(64);
  if (!kind)
    return "only integer sums, extremes and bitwise ops can be atomic";
  if (!isWide && !atomic.getType().isInteger(32))
    return "an atomic needs i32 or i64";
  if (!isa<BlockArgument>(atomic.getMemref()))
    return "its memory is not a parameter";
  bool isInHalves = isWide && !support.has64Bits;
  if (isInHalves && kind->halves == InHalves::Impossible)
    return "it would need 64-bit atomics, which many devices lack";
  if (!atomic->use_empty() && (isInHalves || !support.givesOldValue))
    return "its result is used";
  return "";
}

LogicalResult checkAtomics(Operation *function, const AtomicSupport &support) {
  LogicalResult outcome = success();
  function->walk([&](memref::AtomicRMWOp atomic) {
    if (StringRef obstacle = findObstacle(atomic, support); !obstacle.empty())
      outcome = atomic.emitError("cannot lower this atomic '")
                << stringifyEnum(atomic.getKind()) << "' on "
                << atomic.getType() << " for " << support.target << ": "
                << obstacle;
  });
  return outcome;
}

const AtomicKind &getAtomicKind(memref::AtomicRMWOp atomic) {
  return *findAtomicKind(atomic);
}

} // namespace kybos::ir
