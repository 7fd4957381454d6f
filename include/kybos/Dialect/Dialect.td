#ifndef KYBOS_DIALECT_DIALECT_TD
#define KYBOS_DIALECT_DIALECT_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"

def Kybos_Dialect : Dialect {
  let name = "kybos";
  let cppNamespace = "::kybos::ir";
  let summary = "Devices, queues and reproducible random kernels";
  let description = [{
    A module holds kernels, the `func.func` helpers that they call and,
    optionally, a host program `func.func @main` that launches them. Bodies use
    the `arith`, `math`, `scf`, `memref` and `func` dialects.
  }];
  let useDefaultTypePrinterParser = 1;
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let hasConstantMaterializer = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
  let extraClassDeclaration = [{
    /// Marks an integer parameter or result as unsigned for its callers.
    static constexpr ::llvm::StringLiteral unsignedAttrName = "kybos.unsigned";
    /// The value of a parameter of `@main` that is left out.
    static constexpr ::llvm::StringLiteral defaultAttrName = "kybos.default";
  }];
}

class Kybos_Type<string name, string typeMnemonic>
    : TypeDef<Kybos_Dialect, name> {
  let mnemonic = typeMnemonic;
}

def Kybos_Device : Kybos_Type<"Device", "device"> {
  let summary = "device";
  let description = "A processor that a driver offers.";
}

def Kybos_Queue : Kybos_Type<"Queue", "queue"> {
  let summary = "queue";
  let description = "An in-order, asynchronous list of work for one device.";
}

def Kybos_Event : Kybos_Type<"Event", "event"> {
  let summary = "event";
  let description = "The completion of a launch.";
}

def Kybos_Generator : Kybos_Type<"Generator", "generator"> {
  let summary = "generator";
  let description = [{
    A mutable seed, stream and position on the host. It belongs to no device.
  }];
}

def Kybos_Rng : Kybos_Type<"Rng", "rng"> {
  let summary = "random stream";
  let description = [{
    An item's stream at one position. It is a value: a draw returns the next one.
  }];
}

def Kybos_Word : AnyTypeOf<[I32, I64], "i32 or i64">;
def Kybos_Float : AnyTypeOf<[F32, F64], "f32 or f64">;
def Kybos_Half : AnyTypeOf<[F16, BF16], "f16 or bf16">;
def Kybos_Scalar : AnyTypeOf<[I1, I8, I16, I32, I64, F16, BF16, F32, F64],
                             "i1, i8, i16, i32, i64, f16, bf16, f32 or f64">;
def Kybos_Buffer : MemRefOf<[Kybos_Scalar]>;

class Kybos_Op<string mnemonic, list<Trait> traits = []>
    : Op<Kybos_Dialect, mnemonic, traits>;

#endif // KYBOS_DIALECT_DIALECT_TD
