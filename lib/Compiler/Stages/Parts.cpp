#include "Parts.h"

#include "kybos/Transforms/Passes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;

namespace kybos::ir {

bool isKernel(Operation *op) {
  return isa<KernelOp>(op) || op->hasAttr(entryAttrName);
}

OwningOpRef<ModuleOp> extractPart(Operation *function) {
  auto module = cast<ModuleOp>(function->getParentOp());
  OwningOpRef<ModuleOp> part = ModuleOp::create(module.getLoc());
  for (Operation &op : module.getOps())
    if (isa<memref::GlobalOp>(op) || &op == function)
      part->push_back(op.clone());
  if (isKernel(function))
    return part;
  // A host program needs only the names of its kernels.
  auto builder = OpBuilder::atBlockEnd(part->getBody());
  for (auto kernel : module.getOps<FunctionOpInterface>()) {
    if (!isKernel(kernel))
      continue;
    auto name = func::FuncOp::create(builder, kernel.getLoc(), kernel.getName(),
                                     builder.getFunctionType({}, {}));
    name.setPrivate();
    name->setAttr(entryAttrName, builder.getUnitAttr());
  }
  return part;
}

/// Each part numbers its constants from 1.
static void renumberConstants(ArrayRef<OwningOpRef<ModuleOp>> parts) {
  llvm::StringSet<> functions;
  for (const OwningOpRef<ModuleOp> &part : parts)
    for (auto function : part.get().getOps<LLVM::LLVMFuncOp>())
      functions.insert(function.getName());
  unsigned number = 0;
  for (const OwningOpRef<ModuleOp> &part : parts) {
    DenseMap<StringAttr, std::string> names;
    for (auto constant : part.get().getOps<LLVM::GlobalOp>()) {
      std::string &name = names[constant.getSymNameAttr()];
      do
        name = "constant." + std::to_string(++number);
      while (functions.contains(name));
      constant.setSymName(name);
    }
    part.get().walk([&](LLVM::AddressOfOp use) {
      use.setGlobalName(names.at(use.getGlobalNameAttr().getAttr()));
    });
  }
}

void mergeParts(ArrayRef<OwningOpRef<ModuleOp>> parts, ModuleOp whole) {
  renumberConstants(parts);
  DenseSet<StringAttr> names;
  StringRef tripleName = LLVM::LLVMDialect::getTargetTripleAttrName();
  for (const OwningOpRef<ModuleOp> &part : parts) {
    if (Attribute triple = part.get()->getAttr(tripleName))
      whole->setAttr(tripleName, triple);
    // Only the entries that sum results share a name, and they are alike.
    for (Operation &op : llvm::make_early_inc_range(part.get().getOps()))
      if (names.insert(SymbolTable::getSymbolName(&op)).second)
        op.moveBefore(whole.getBody(), whole.getBody()->end());
  }
}

} // namespace kybos::ir
