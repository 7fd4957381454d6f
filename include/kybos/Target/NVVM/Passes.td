#ifndef KYBOS_TARGET_NVVM_PASSES_TD
#define KYBOS_TARGET_NVVM_PASSES_TD

include "mlir/Pass/PassBase.td"

class Kybos_NvvmPass<string name> : Pass<"kybos-" # name, "::mlir::ModuleOp"> {
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::scf::SCFDialect"];
}

def WidenStores : Kybos_NvvmPass<"widen-stores"> {
  let summary = "Store a whole, aligned run up to 16 bytes at a time";
  let description = [{
    A warp then writes 512 consecutive bytes at once, where four scalar stores
    would each write a quarter of every memory sector.
  }];
}

def UnrollDraws : Kybos_NvvmPass<"unroll-draws"> {
  let summary = "Ask LLVM to unroll small loops that draw in each step";
  let description = [{
    Each copy of the body then knows whether its draw starts a block, so the
    test and the moves of the block's other variates fold away.
  }];
}

def LowerToNvvm : Kybos_NvvmPass<"lower-to-nvvm"> {
  let summary = "Give GPU entries CUDA's thread numbers and pointers";
  let description = [{
    The kernel's entry loops over its work items with the grid's size as the
    step, so any grid runs them all. A product of two words becomes `mul.hi`
    and `mul.lo`. A fast kernel's additions and multiplications may fuse, and
    its f32 `math` ops become the hardware's approximations.
  }];
}

#endif // KYBOS_TARGET_NVVM_PASSES_TD
