// The one file that includes the NVVM dialect, which is slow to compile.

#include "kybos/Target/NVVM/NvvmTarget.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;

void kybos::ir::registerNvvmDialects(DialectRegistry &registry) {
  registry.insert<NVVM::NVVMDialect>();
}

void kybos::ir::exportNvvmModule(ModuleOp module) {
  for (auto entry : module.getOps<LLVM::LLVMFuncOp>())
    entry->setAttr(NVVM::NVVMDialect::getKernelFuncAttrName(),
                   UnitAttr::get(module.getContext()));
  module.walk([](LLVM::CallIntrinsicOp call) {
    if (!call.getIntrin().starts_with("llvm.nvvm.read.ptx.sreg."))
      return;
    // Each of these ops is named after its intrinsic.
    OperationState read(call.getLoc(), call.getIntrin().split('.').second);
    read.addTypes(call.getResultTypes());
    call->replaceAllUsesWith(OpBuilder(call).create(read));
    call.erase();
  });
}
