#ifndef KYBOS_TARGET_PASSES_TD
#define KYBOS_TARGET_PASSES_TD

include "mlir/Pass/PassBase.td"

class Kybos_LLVMPass<string name> : Pass<"kybos-" # name, "::mlir::ModuleOp"> {
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::scf::SCFDialect"];
}

def Vectorize : Kybos_LLVMPass<"vectorize"> {
  let summary = "Run a flattened kernel on a vector of items at a time";
  let description = [{
    Gives each kernel the native ABI: a function of a frame, which loops over the
    frame's items. Values that are the same in every lane, and the control flow
    that depends only on them, stay scalar. The rest runs under masks, and a
    branch that no lane takes is skipped. Consecutive accesses get one bounds
    check and one load or store for the whole vector.
  }];
  let options = [
    Option<"width", "width", "unsigned", "8",
           "Items in a vector: 1, or a power of two from 4 to 64">,
    Option<"hasMaskRegisters", "mask-registers", "bool", "false",
           "Keep masks as bits, not as 32-bit lanes">,
    Option<"multipliesEvenLanes", "even-multiply", "bool", "true",
           "Shape Philox for a widening multiply of the even lanes, as on x86">,
    Option<"drawWidth", "draw-width", "unsigned", "1",
           "If more than the width, Philox blocks to make at a time in a loop">,
    Option<"registerBits", "register-bits", "unsigned", "128",
           "256 or 512 to permute with the instructions of AVX2 or AVX-512">];
}

def SplitFunctions : Kybos_LLVMPass<"split-functions"> {
  let summary = "Cut the body of a huge loop into functions of bounded size";
  let description = [{
    LLVM's time grows with the square of a function's size. So the code of a
    vectorised loop that is past the limit moves, in order, into small functions,
    and only its control flow stays. Values pass between them through one block
    of stack memory. A loop within the limit is never cut.
  }];
  let options = [
    Option<"limit", "limit", "int64_t", "7000",
           "The most ops in a loop that is left whole. Those of long straight "
           "code count for more">];
}

def LowerHost : Kybos_LLVMPass<"lower-host"> {
  let summary = "Turn the host ops of @main into calls of the runtime";
  let description = [{
    Devices, queues, events, generators and buffers become counted handles, each
    released after its last use. The function returns as soon as a call fails.
  }];
}

def ConvertToLLVM : Kybos_LLVMPass<"convert-to-llvm"> {
  let summary = "Convert what remains to the LLVM dialect";
}

#endif // KYBOS_TARGET_PASSES_TD
