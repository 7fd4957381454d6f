#ifndef KYBOS_DIALECT_INTERFACES_TD
#define KYBOS_DIALECT_INTERFACES_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kybos_HostOnly : NativeOpTrait<"HostOnly"> {
  let cppNamespace = "::kybos::ir";
}

def Kybos_ConditionallyPureImpl : NativeOpTrait<"ConditionallyPure"> {
  let cppNamespace = "::kybos::ir";
}

// For an op whose method `bool hasEffects()` says whether it is more than a
// function of its operands.
def Kybos_ConditionallyPure : TraitList<[
    ConditionallySpeculatable, MemoryEffectsOpInterface,
    Kybos_ConditionallyPureImpl]>;

def Kybos_DrawOpInterface : OpInterface<"DrawOpInterface"> {
  let cppNamespace = "::kybos::ir";
  let description = [{
    Takes a stream and the distribution's parameters, and returns a value and
    the next stream.
  }];
  let methods = [
    InterfaceMethod<"The distribution that the op draws from.",
      "const ::kybos::Distribution &", "getDistribution", (ins), [{
        if constexpr (requires { $_op.getDistributionName(); })
          return ::kybos::getDistribution($_op.getDistributionName());
        return ::kybos::getDistribution(
            $_op.getOperationName().rsplit('.').second);
      }]>
  ];
}

def Kybos_QueuedOpInterface : OpInterface<"QueuedOpInterface"> {
  let cppNamespace = "::kybos::ir";
  let description = "Work for the queue that it names, or else the active one.";
  let methods = [
    InterfaceMethod<"The optional queue.",
      "::mlir::MutableOperandRange", "getQueueMutable">
  ];
}

def Kybos_LaunchOpInterface : OpInterface<"LaunchOpInterface"> {
  let cppNamespace = "::kybos::ir";
  let description = "Runs a kernel over a range of items.";
  let methods = [
    InterfaceMethod<"", "::mlir::FlatSymbolRefAttr", "getKernelAttr">,
    InterfaceMethod<"", "::mlir::Value", "getQueue">,
    InterfaceMethod<"", "::mlir::Value", "getCount">,
    InterfaceMethod<"", "::mlir::Value", "getFirst">,
    InterfaceMethod<"", "::mlir::Value", "getGenerator">,
    InterfaceMethod<"", "::mlir::OperandRange", "getArgs">
  ];
}

#endif // KYBOS_DIALECT_INTERFACES_TD
