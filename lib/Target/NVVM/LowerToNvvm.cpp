#include "../Atomics.h"
#include "../Device/Workgroup.h"
#include "kybos/Library/Streams.h"
#include "kybos/Runtime/DeviceAbi.h"
#include "kybos/Target/LLVM/Memory.h"
#include "kybos/Target/NVVM/Passes.h"
#include "kybos/Transforms/Arrays.h"

#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"

namespace kybos::ir {
#define GEN_PASS_DEF_LOWERTONVVM
#include "kybos/Target/NVVM/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

/// Loading the NVVM dialect would slow a kernel's first call.
static Expr callIntrinsic(ImplicitLocOpBuilder &builder, const Twine &name,
                          ValueRange operands = {}) {
  Type type = operands.empty() ? builder.getI32Type() : operands[0].getType();
  auto call = LLVM::CallIntrinsicOp::create(
      builder, type, builder.getStringAttr("llvm.nvvm." + name), operands);
  return {builder, call.getResult(0)};
}

static Expr readSpecialRegister(ImplicitLocOpBuilder &builder, StringRef name) {
  return callIntrinsic(builder, "read.ptx.sreg." + name);
}

static bool fitsInWord(Value value) {
  if (APInt constant; matchPattern(value, m_ConstantInt(&constant)))
    return constant.isIntN(32);
  auto extension = value.getDefiningOp<arith::ExtUIOp>();
  return extension && extension.getIn().getType().isInteger(32);
}

/// LLVM would make 64-bit products of Philox's, at an extra instruction each.
/// From a pair of halves, ptxas makes one wide multiply.
static void splitWideProduct(arith::MulIOp product) {
  if (!product.getType().isInteger(64) ||
      !llvm::all_of(product->getOperands(), fitsInWord))
    return;
  ImplicitLocOpBuilder builder(product.getLoc(), product);
  Expr lhs = resizeUnsigned({builder, product.getLhs()}, 32);
  Expr rhs = resizeUnsigned({builder, product.getRhs()}, 32);
  Expr high = callIntrinsic(builder, "mulhi.ui", unwrap({lhs, rhs}));
  product.replaceAllUsesWith(joinWords(lhs * rhs, high).value());
  product.erase();
}

/// Replaces each use of flat memory by one of its pointer.
static void lowerAccesses(Value memory, Value pointer) {
  Type element = getElementTypeOrSelf(memory);
  for (Operation *user : llvm::to_vector(memory.getUsers())) {
    ImplicitLocOpBuilder builder(user->getLoc(), user);
    auto address = [&] {
      return elementAddress(pointer, element,
                            fromIndex(builder, user->getOperands().back()));
    };
    llvm::TypeSwitch<Operation *>(user)
        .Case([&](memref::LoadOp load) {
          load.replaceAllUsesWith(
              loadFrom(builder, element, address()).value());
        })
        .Case([&](memref::StoreOp store) {
          storeTo({builder, store.getValue()}, address());
        })
        .Case([&](memref::AtomicRMWOp atomic) {
          atomic.replaceAllUsesWith(
              LLVM::AtomicRMWOp::create(
                  builder, getAtomicKind(atomic).llvmOp, address(),
                  atomic.getValue(), LLVM::AtomicOrdering::monotonic, "device")
                  .getResult());
        })
        .Case([&](UnrealizedConversionCastOp cast) {
          cast->getResult(0).replaceAllUsesWith(pointer);
        });
    user->erase();
  }
}

static Value allocateShared(ImplicitLocOpBuilder &builder, func::FuncOp entry,
                            const Twine &name, MemRefType type) {
  OpBuilder top(entry);
  auto global = LLVM::GlobalOp::create(
      top, entry.getLoc(),
      LLVM::LLVMArrayType::get(type.getElementType(), type.getNumElements()),
      /*isConstant=*/false, LLVM::Linkage::Internal, name.str(), Attribute(),
      /*alignment=*/16, workgroupSpace);
  return LLVM::AddrSpaceCastOp::create(
      builder, pointerType(builder),
      LLVM::AddressOfOp::create(builder, global));
}

static void lowerBarrier(func::CallOp call) {
  ImplicitLocOpBuilder builder(call.getLoc(), call);
  LLVM::CallIntrinsicOp::create(
      builder, builder.getStringAttr("llvm.nvvm.barrier.cta.sync.aligned.all"),
      intConstant(builder, 32, 0).value());
  call.erase();
}

static void lowerMemory(func::FuncOp entry, ConstantPool &constants) {
  Block &body = entry.front();
  ImplicitLocOpBuilder builder(entry.getLoc(), entry);
  for (unsigned i = 0; i < body.getNumArguments(); ++i)
    if (Value memory = body.getArgument(i); isa<MemRefType>(memory.getType())) {
      lowerAccesses(memory, body.insertArgument(i, pointerType(builder),
                                                memory.getLoc()));
      body.eraseArgument(i + 1);
    }
  SmallVector<memref::AllocaOp> locals;
  body.walk([&](memref::AllocaOp local) { locals.push_back(local); });
  for (auto [number, local] : llvm::enumerate(locals)) {
    builder.setInsertionPointToStart(&body);
    MemRefType type = local.getType();
    lowerAccesses(
        local,
        isShared(local)
            ? allocateShared(builder, entry,
                             entry.getName() + "_shared" + Twine(number), type)
            : allocateOnStack(builder, type.getElementType(),
                              type.getNumElements()));
    local.erase();
  }
  entry.walk([&](LookupOp lookup) {
    builder.setInsertionPoint(lookup);
    lookup.replaceAllUsesWith(
        constants.read(lookup, {builder, lookup.getIndex()}).value());
    lookup.erase();
  });
}

static bool belongsToItem(Operation &op, Value workItem) {
  bool belongs = isa<func::ReturnOp>(op);
  op.walk([&](Operation *inner) {
    belongs |= isa<memref::StoreOp, memref::AtomicRMWOp>(inner) ||
               llvm::is_contained(inner->getOperands(), workItem);
  });
  return belongs;
}

/// What the entry itself compares a work item with, if `first` can use it. A
/// loop with that bound needs no second test.
static Value findBound(BlockArgument workItem, Operation *first) {
  for (auto test : workItem.getOwner()->getOps<arith::CmpIOp>())
    if (auto bound = test.getRhs().getDefiningOp<arith::SelectOp>();
        bound && test.getLhs() == workItem &&
        test.getPredicate() == arith::CmpIPredicate::ult &&
        bound->isBeforeInBlock(first))
      return bound;
  return nullptr;
}

/// A thread of a grid that is smaller than the count takes several work items,
/// and computes once what they share, such as a fill's key.
static void supplyWorkItems(func::FuncOp entry) {
  Block &body = entry.front();
  BlockArgument workItem = body.getArgument(0);
  // What comes before is also shared: whether the turn is called off.
  Operation *first = &*llvm::find_if(
      body, [&](Operation &op) { return belongsToItem(op, workItem); });
  ImplicitLocOpBuilder builder(entry.getLoc(), first);
  Expr thread =
      readSpecialRegister(builder, "ctaid.x") * kybos::abi::workgroupSize +
      readSpecialRegister(builder, "tid.x");
  if (entry.getName() != StringRef(kybos::abi::kernelEntry)) {
    workItem.replaceAllUsesWith(thread);
    return body.eraseArgument(0);
  }

  Expr threads =
      readSpecialRegister(builder, "nctaid.x") * kybos::abi::workgroupSize;
  Expr count = resizeUnsigned(
      {builder, body.getArgument(1 + kybos::abi::CountArgument)}, 32);
  if (Value bound = findBound(workItem, first))
    count = {builder, bound};
  Operation *step = nullptr;
  repeatWhile(
      thread, [&](ArrayRef<Expr> at) { return unsignedLess(at[0], count); },
      [&](ArrayRef<Expr> at) -> Exprs {
        workItem.replaceAllUsesWith(at[0]);
        Expr next = at[0] + threads;
        step = next.value().getDefiningOp();
        return {next};
      });
  step->getBlock()->getOperations().splice(
      step->getIterator(), body.getOperations(), first->getIterator(),
      std::prev(body.end()));
  body.eraseArgument(0);
}

static void allowFusing(func::FuncOp entry) {
  auto contract = arith::FastMathFlagsAttr::get(entry.getContext(),
                                                arith::FastMathFlags::contract);
  entry.walk([&](arith::ArithFastMathInterface op) {
    if (isa<arith::AddFOp, arith::SubFOp, arith::MulFOp>(op))
      op->setAttr(op.getFastMathAttrName(), contract);
  });
}

/// These flush subnormals, as NVIDIA's own fast math does.
static void useHardwareMath(Operation *op) {
  StringRef name = llvm::StringSwitch<StringRef>(op->getName().getStringRef())
                       .Case("math.exp2", "ex2.approx.ftz")
                       .Case("math.log2", "lg2.approx.ftz.f")
                       .Case("math.sin", "sin.approx.ftz.f")
                       .Case("math.cos", "cos.approx.ftz.f")
                       .Case("math.sqrt", "sqrt.approx.ftz.f")
                       .Default("");
  if (name.empty() || !op->getResult(0).getType().isF32())
    return;
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  op->getResult(0).replaceAllUsesWith(
      callIntrinsic(builder, name, op->getOperands()));
  op->erase();
}

namespace {
struct LowerToNvvmPass : kybos::ir::impl::LowerToNvvmBase<LowerToNvvmPass> {
  void runOnOperation() override {
    ConstantPool constants(getOperation());
    for (auto entry : llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      if (!entry->hasAttr(entryAttrName) || entry.isExternal())
        continue;
      if (entry.getNumArguments() <= kybos::abi::SlotArguments ||
          !entry.getArgument(0).getType().isInteger(32)) {
        entry.emitOpError("must first go through the passes of GPU targets");
        return signalPassFailure();
      }
      if (failed(checkAtomics(entry, ptxAtomics)))
        return signalPassFailure();
      if (entry->hasAttr(fastAttrName)) {
        allowFusing(entry);
        entry.walk(useHardwareMath);
      }
      entry.walk(splitWideProduct);
      entry.walk([](func::CallOp call) {
        if (call.getCallee() == barrierName)
          lowerBarrier(call);
      });
      supplyWorkItems(entry);
      lowerMemory(entry, constants);
      entry.setType(FunctionType::get(
          &getContext(), entry.front().getArgumentTypes(), TypeRange()));
    }
    if (Operation *declaration = getOperation().lookupSymbol(barrierName))
      declaration->erase();
  }
};
} // namespace
