#ifndef KYBOS_TARGET_DEVICE_PASSES_TD
#define KYBOS_TARGET_DEVICE_PASSES_TD

include "mlir/Pass/PassBase.td"

class Kybos_DevicePass<string name> : Pass<"kybos-" # name, "::mlir::ModuleOp"> {
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
    "::mlir::math::MathDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"];
}

def CorrectRounding : Kybos_DevicePass<"correct-rounding"> {
  let summary = "Round each division and square root correctly, in software";
  let description = [{
    What the device computes serves only as an estimate, which may be 3 ULP off.
    A division by a power of two becomes a multiplication. Fast kernels are left
    alone.
  }];
}

def BuildDeviceEntry : Kybos_DevicePass<"build-device-entry"> {
  let summary = "Give a flattened kernel the device ABI";
  let description = [{
    The kernel becomes a function of its work item and of the ABI's arguments.
    An item keeps its first failed check, then leaves its loops, stores nothing
    more, and reports the failure at its end. So checks add no nesting, however
    many there are. A dispatch that takes a turn after one that has failed runs
    no item.
  }];
  let options = [
    Option<"guardsLoops", "guard-loops", "bool", "false",
           "Report an item whose loops the device has cut short">];
}

def ExpandJournals : Kybos_DevicePass<"expand-journals"> {
  let summary = "Write to journals, and add to tallies, with 32-bit atomics";
  let description = [{
    An entry takes its place from a counter. An addition to a tally's window goes
    from the lowest word up, and the old value of each word gives the carry.
  }];
}

def AddSumEntries : Kybos_DevicePass<"add-sum-entries"> {
  let summary = "Add the entries that sum a kernel's results exactly";
  let description = [{
    There is one for each type of result. It uses only integers, and keeps the
    digits that its values reach in registers.
  }];
  let options = [
    Option<"mergesInWorkgroups", "merge-in-workgroups", "bool", "false",
           "Add up a workgroup's digits in shared memory first">];
}

def AddTilesEntry : Kybos_DevicePass<"add-tiles-entry"> {
  let summary = "Give the kernel of a matrix product an entry that uses tiles";
  let description = [{
    A workgroup loads blocks of both factors into shared memory, and each work
    item keeps 16 elements of the result in registers. An element's terms keep
    their order. Other kernels are left alone.
  }];
}

def PackTables : Kybos_DevicePass<"pack-tables"> {
  let summary = "Turn an entry's lookups into loads from its tables argument";
  let description = [{
    The module's `kybos.tables` then holds the words that the driver uploads.
  }];
}

def LegalizeForSpirv : Kybos_DevicePass<"legalize-for-spirv"> {
  let summary = "Leave only ops that are one SPIR-V instruction each";
  let description = [{
    Replaces arithmetic on `i1`, minima, maxima, negation and the comparisons
    that Vulkan lacks. In a fast kernel it also fuses multiplications into the
    additions that use them.
  }];
}

#endif // KYBOS_TARGET_DEVICE_PASSES_TD
