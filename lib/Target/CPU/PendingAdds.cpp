#include "PendingAdds.h"

#include "kybos/Library/Effects.h"
#include "kybos/Target/LLVM/Memory.h"
#include "kybos/Transforms/Arrays.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace kybos::ir {

/// The table stays in the first-level cache, and a call clears it in a moment.
static constexpr int64_t entries = 1024;

static void forEachEntry(ImplicitLocOpBuilder &builder,
                         function_ref<void(Expr)> body) {
  repeatWhile(
      intConstant(builder, 64, 0),
      [](ArrayRef<Expr> entry) { return entry[0] < entries; },
      [&](ArrayRef<Expr> entry) -> Exprs {
        body(entry[0]);
        return {entry[0] + 1};
      });
}

bool PendingAdds::suits(func::FuncOp kernel, Type element) {
  auto results = kernel->getAttrOfType<ArrayAttr>(resultsAttrName);
  ValueRange parameters =
      kernel.getArguments().drop_back(results ? 2 * results.size() : 0);
  // Two parameters may be the same array, so any of this type counts.
  SmallVector<Operation *> adds, others;
  for (Value parameter : parameters)
    if (auto type = dyn_cast<MemRefType>(parameter.getType());
        type && type.getElementType() == element)
      for (Operation *user : parameter.getUsers()) {
        auto atomic = dyn_cast<memref::AtomicRMWOp>(user);
        bool isAdd = atomic && atomic.getKind() == arith::AtomicRMWKind::addi;
        (isAdd ? adds : others)
            .push_back(kernel.getBody().findAncestorOpInRegion(*user));
      }
  if (adds.empty())
    return false;
  Operation *first = *llvm::min_element(
      adds, [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  return llvm::all_of(
      others, [&](Operation *other) { return other->isBeforeInBlock(first); });
}

PendingAdds::PendingAdds(ImplicitLocOpBuilder &builder, Type element)
    : element(element), builder(builder),
      addresses(allocateOnStack(builder, builder.getI64Type(), entries)),
      amounts(allocateOnStack(builder, element, entries)) {
  forEachEntry(builder, [&](Expr entry) {
    storeTo(entry.like(0), elementAddress(addresses, entry.type(), entry));
    storeTo(intConstant(builder, element, 0),
            elementAddress(amounts, element, entry));
  });
}

void PendingAdds::pay(Expr entry) const {
  Expr amount = loadElements(amounts, element, entry);
  when(notEqual(amount, 0), [&] {
    Value address = LLVM::IntToPtrOp::create(
        builder, pointerType(builder),
        loadElements(addresses, entry.type(), entry).value());
    LLVM::AtomicRMWOp::create(builder, LLVM::AtomicBinOp::add, address, amount,
                              LLVM::AtomicOrdering::monotonic);
  });
}

void PendingAdds::add(Expr amount, Value address) const {
  Expr wanted(builder,
              LLVM::PtrToIntOp::create(builder, builder.getI64Type(), address));
  Expr entry = (wanted >> llvm::Log2_32(amount.width() / 8)) & (entries - 1);
  Expr owed = branch(
      equal(loadElements(addresses, entry.type(), entry), wanted),
      [&] { return Exprs{loadElements(amounts, element, entry)}; },
      [&] {
        pay(entry);
        storeTo(wanted, elementAddress(addresses, entry.type(), entry));
        return Exprs{amount.like(0)};
      })[0];
  storeTo(owed + amount, elementAddress(amounts, element, entry));
}

void PendingAdds::payAll() const {
  forEachEntry(builder, [&](Expr entry) { pay(entry); });
}

} // namespace kybos::ir
