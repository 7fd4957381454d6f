#ifndef KYBOS_TRANSFORMS_PASSES_TD
#define KYBOS_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

class Kybos_Pass<string name> : Pass<"kybos-" # name, "::mlir::ModuleOp"> {
  let dependentDialects = [
    "::kybos::ir::KybosDialect", "::mlir::func::FuncDialect",
    "::mlir::math::MathDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"];
}

def InlineHelpers : Kybos_Pass<"inline-helpers"> {
  let summary = "Inline every call into the kernels and @main";
  let description = [{
    Then erases the helpers. Unlike MLIR's inliner it folds nothing, so no `math`
    op is computed by the host's libm. It refuses recursion, a helper with no
    body, and growth past a million ops.
  }];
}

def ConvertLinalg : Kybos_Pass<"convert-linalg"> {
  let summary = "Turn linalg ops on memrefs into loops or kybos.matmul";
  let description = [{
    A host program's plain matrix products become `kybos.matmul`. Any other op
    becomes loops in the order of its iterators, inside an `scf.parallel` in a
    host program. `kybos.precision` may be "exact" or "fast".
  }];
}

def CheckSupport : Kybos_Pass<"check-support"> {
  let summary = "Refuse what some target could not run with the same bits";
  let description = [{
    Checks the ops, the types, the uses of arrays and the selectors of an inlined
    module, and changes nothing.
  }];
}

def BindQueues : Kybos_Pass<"bind-queues"> {
  let summary = "Bind work to the queue of its enclosing context";
  let description = [{
    If selectors fix the backend of every launch of a kernel, the kernel's
    `backends` lists them, and it is compiled for those alone.
  }];
}

def OutlineFills : Kybos_Pass<"outline-fills"> {
  let summary = "Add the kernel that each fill runs";
  let description = [{
    The kernel's name is `fill.`, the distribution, and the types of a value and
    of each parameter. It takes the generator's seed, stream and position, the
    parameters and the buffer. Each item computes one block's values, or one
    value if that has parameters or a substream of its own.
  }];
}

def OutlineMatmuls : Kybos_Pass<"outline-matmuls"> {
  let summary = "Add the kernel that each matrix product runs";
  let description = [{
    The kernel's name is `matmul.`, the type and, if it is fast, `.fast`. It
    takes three stacks of matrices and whether to add to the last. Each item
    computes one element.
  }];
}

def Pin : Kybos_Pass<"pin"> {
  let summary = "Put what Kybos defines out of the reach of MLIR's own passes";
  let description = [{
    Each op that means more in Kybos than in MLIR becomes a `kybos.pinned`:
    math functions, divisions, shifts, casts and the accesses of arrays. Flags
    that deny wrapping are dropped, and an `scf.for` whose step is not 1 becomes
    an `scf.while` whose step is checked.
  }];
  let options = [
    Option<"onlyHostLoads", "only-host-loads", "bool", "false",
           "Pin only the loads of a host program, which the runtime checks">];
}

def Unpin : Kybos_Pass<"unpin"> {
  let summary = "Turn each kybos.pinned back into the op that it stands for";
}

def WidenIndex : Kybos_Pass<"widen-index"> {
  let summary = "Compute with i64 in place of index";
  let description = [{
    `index` is 32 bits wide on some devices. It remains only as the operand or
    result of a `memref` op.
  }];
}

def LowerHalves : Kybos_Pass<"lower-halves"> {
  let summary = "Keep f16 and bf16 values in i16";
  let description = [{
    Their conversions and `kybos.round` become integer arithmetic, so no device
    needs to know these types.
  }];
}

def FlattenKernels : Kybos_Pass<"flatten-kernels"> {
  let summary = "Turn kernels into functions of their slots";
  let description = [{
    Each kernel becomes a `func.func` marked `kybos.entry`, with the item and
    then one parameter for each slot of the kernel ABI. Results become stores.
    Arrays become flat memory, and every index is checked. Local arrays are
    zeroed, and allocated at the function's start.
  }];
}

def LowerConstants : Kybos_Pass<"lower-constants"> {
  let summary = "Turn loads from constant globals into checked lookups";
}

def NormalizeLoops : Kybos_Pass<"normalize-loops"> {
  let summary = "Replace each scf.for";
  let description = [{
    A small loop with constant bounds is unrolled. Any other becomes an
    `scf.while` whose counter cannot overflow and whose step is checked.
  }];
}

def PromoteLocals : Kybos_Pass<"promote-locals"> {
  let summary = "Turn small local arrays into values";
  let description = [{
    A flat local array of up to 64 elements, all of whose indices are constants,
    becomes one value for each element. Branches and loops carry those that they
    change.
  }];
}

def DefineArithmetic : Kybos_Pass<"define-arithmetic"> {
  let summary = "Define what MLIR leaves undefined";
  let description = [{
    Integers wrap, and an over-wide shift shifts everything out. Division by zero
    and a cast of a float that does not fit become failing checks. Afterwards no
    operand can make an op trap, so a target may run it in an idle lane.
  }];
}

def ExpandDraws : Kybos_Pass<"expand-draws"> {
  let summary = "Replace streams, draws and permutations by Philox blocks and arithmetic";
  let description = [{
    A stream becomes its seed, its number and, for each family of variates that
    the function draws, a count and what is left of the last block.
  }];
  let options = [
    Option<"hasHardwareMath", "hardware-math", "bool", "false",
           "Make a fast kernel's f32 normals with the hardware's functions">];
}

def ExpandMath : Kybos_Pass<"expand-math"> {
  let summary = "Replace math ops by the library's code";
  let description = [{
    Must run before anything folds: MLIR would use the host's libm. Only
    `math.sqrt` remains, which every target rounds correctly.
  }];
  let options = [
    Option<"hasHardwareMath", "hardware-math", "bool", "false",
           "Leave a fast kernel's f32 exp2, log2, sin and cos to the target">];
}

def ExpandPrimitives : Kybos_Pass<"expand-primitives"> {
  let summary = "Expand philox, shared_digit, position and store_run into scalar code";
  let description = "For targets that have no better way to lower them.";
}

#endif // KYBOS_TRANSFORMS_PASSES_TD
