#ifndef KYBOS_DIALECT_HOSTOPS_TD
#define KYBOS_DIALECT_HOSTOPS_TD

include "kybos/Dialect/CollectorOps.td"
include "kybos/Dialect/Dialect.td"
include "kybos/Dialect/Interfaces.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

// A host op can fail, wait or run a hook. So it declares no effects, which MLIR
// takes to mean that it may have any.
class Kybos_HostOp<string mnemonic, list<Trait> traits = []>
    : Kybos_Op<mnemonic, traits # [Kybos_HostOnly]>;

def Kybos_DeviceSelectOp : Kybos_HostOp<"device.select"> {
  let summary = "Select the best device that matches";
  let description = [{
    The program fails if no device matches the selector.

    ```mlir
    %device = kybos.device.select "gpu,cpu"
    ```
  }];
  let arguments = (ins StrAttr:$selector);
  let results = (outs Kybos_Device:$device);
  let assemblyFormat = "$selector attr-dict";
}

def Kybos_DeviceCountOp : Kybos_HostOp<"device.count"> {
  let summary = "Count the devices of one type";
  let description = [{
    Counts on the best backend that has any, so that a card seen by three drivers
    counts once. With no type, it counts the most capable type present.

    ```mlir
    %gpus = kybos.device.count "gpu"
    ```
  }];
  let arguments = (ins OptionalAttr<StrAttr>:$deviceType);
  let results = (outs I64:$count);
  let assemblyFormat = "($deviceType^)? attr-dict";
}

def Kybos_QueueCreateOp : Kybos_HostOp<"queue.create"> {
  let summary = "Create a queue on a device";
  let description = [{
    The queue is a new one, beside the device's default queue.

    ```mlir
    %queue = kybos.queue.create %device
    ```
  }];
  let arguments = (ins Kybos_Device:$device);
  let results = (outs Kybos_Queue:$queue);
  let assemblyFormat = "$device attr-dict";
}

def Kybos_QueueCurrentOp : Kybos_HostOp<"queue.current"> {
  let summary = "Read the active queue";
  let description = [{
    Gives the queue of the innermost scope, or else the global queue.

    ```mlir
    %queue = kybos.queue.current
    ```
  }];
  let results = (outs Kybos_Queue:$queue);
  let assemblyFormat = "attr-dict";
}

def Kybos_ContextOp : Kybos_HostOp<"context", [
    SingleBlockImplicitTerminator<"YieldOp">, NoRegionArguments]> {
  let summary = "Run a region in a device scope";
  let description = [{
    Makes a queue, or a device's default queue, the active one and enters the
    registered hooks. They are left when the region ends or fails. The results
    are what the region yields.

    ```mlir
    %total = kybos.context %device : !kybos.device -> f64 {
      %sum = kybos.sum @noise items %n -> f64
      kybos.yield %sum : f64
    }
    ```
  }];
  let arguments = (ins AnyTypeOf<[Kybos_Device, Kybos_Queue]>:$target);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $target `:` type($target) (`->` type($results)^)? $region attr-dict
  }];
}

def Kybos_YieldOp : Kybos_HostOp<"yield", [
    Pure, Terminator, HasParent<"ContextOp">]> {
  let summary = "Give a context's results";
  let description = [{
    The operands must have the context's result types.

    ```mlir
    kybos.yield %sum : f64
    ```
  }];
  let arguments = (ins Variadic<AnyType>:$values);
  let builders = [OpBuilder<(ins), [{ build($_builder, $_state, ::mlir::ValueRange()); }]>];
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let hasVerifier = 1;
}

def Kybos_WaitOp : Kybos_HostOp<"wait"> {
  let summary = "Wait for an event, or for all of a queue's work";
  let description = [{
    The program fails here if a launch that it waits for has failed.

    ```mlir
    kybos.wait %event : !kybos.event
    ```
  }];
  let arguments = (ins AnyTypeOf<[Kybos_Event, Kybos_Queue]>:$awaited);
  let assemblyFormat = "$awaited attr-dict `:` type($awaited)";
}

def Kybos_AllocOp : Kybos_HostOp<"alloc", [
    AttrSizedOperandSegments, Kybos_QueuedOpInterface]> {
  let summary = "Allocate a zeroed buffer on a device";
  let description = [{
    Takes one size for each dynamic extent. The host program may use
    `memref.load`, `memref.store` and `memref.dim` on the buffer; an access waits
    for the work that it depends on. The buffer lives until its last use.

    ```mlir
    %prices = kybos.alloc(%n) on %queue : memref<?x64xf32>
    ```
  }];
  let arguments = (ins Variadic<I64>:$sizes, Optional<Kybos_Queue>:$queue);
  let results = (outs Kybos_Buffer:$buffer);
  let assemblyFormat = [{
    `(` $sizes `)` (`on` $queue^)? attr-dict `:` type($buffer)
  }];
  let hasVerifier = 1;
}

def Kybos_CopyOp : Kybos_HostOp<"copy"> {
  let summary = "Copy one buffer to another, on any devices";
  let description = [{
    The element types and the shapes must agree.

    ```mlir
    kybos.copy %source to %target : memref<?xf32> to memref<8xf32>
    ```
  }];
  let arguments = (ins Kybos_Buffer:$source, Kybos_Buffer:$target);
  let assemblyFormat = [{
    $source `to` $target attr-dict `:` type($source) `to` type($target)
  }];
  let hasVerifier = 1;
}

class Kybos_LaunchLikeOp<string mnemonic, string resultFormat>
    : Kybos_HostOp<mnemonic, [
        AttrSizedOperandSegments, Kybos_LaunchOpInterface,
        Kybos_QueuedOpInterface,
        DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let arguments = (ins
    FlatSymbolRefAttr:$kernel,
    Optional<Kybos_Queue>:$queue,
    I64:$count,
    Optional<I64>:$first,
    Optional<Kybos_Generator>:$generator,
    Variadic<AnyTypeOf<[Kybos_Scalar, Kybos_Buffer, Kybos_Tally, Kybos_Bank]>>:$args);
  let assemblyFormat = [{
    $kernel (`on` $queue^)? `items` $count (`from` $first^)?
    (`using` $generator^)? (`args` `(` $args^ `:` type($args) `)`)? attr-dict
  }] # resultFormat;
}

def Kybos_LaunchOp : Kybos_LaunchLikeOp<"launch", ""> {
  let summary = "Run a kernel that writes buffers";
  let description = [{
    Queues `count` items, starting from `first` or 0. The kernel may have no
    results. If it takes a stream, the launch advances the generator, or else the
    default generator, by 1.

    ```mlir
    %event = kybos.launch @step on %queue items %n from %first using %generator
        args(%state, %dt : memref<?xf32>, f32)
    ```
  }];
  let results = (outs Kybos_Event:$event);
}

def Kybos_MapOp : Kybos_LaunchLikeOp<"map", "`->` type($results)"> {
  let summary = "Run a kernel and keep its results";
  let description = [{
    A launch that gives a new buffer for each of the kernel's results, with one
    element or row for each item.

    ```mlir
    %values = kybos.map @noise items %n args(%scale : f32) -> memref<?xf32>
    ```
  }];
  let results = (outs Variadic<Kybos_Buffer>:$results);
}

def Kybos_SumOp : Kybos_LaunchLikeOp<"sum", "`->` type($results)"> {
  let summary = "Run a kernel and sum its results exactly";
  let description = [{
    A launch that waits and gives the sum of each of the kernel's scalar results:
    an `f64`, rounded once, for floats, and an `i64` for integers. The program
    fails if an integer sum does not fit.

    ```mlir
    %total = kybos.sum @noise items %n args(%scale : f32) -> f64
    ```
  }];
  let results = (outs Variadic<AnyTypeOf<[I64, F64]>>:$results);
}

def Kybos_MeanOp : Kybos_LaunchLikeOp<"mean", "`->` type($results)"> {
  let summary = "Run a kernel and estimate the mean of its results";
  let description = [{
    A launch that waits and gives, for each of the kernel's scalar results, the
    mean and then its standard error. Both come from exact sums.

    ```mlir
    %mean, %stderr = kybos.mean @noise items %n args(%scale : f32) -> f64, f64
    ```
  }];
  let results = (outs Variadic<F64>:$results);
}

def Kybos_GeneratorCreateOp : Kybos_HostOp<"generator.create"> {
  let summary = "Create a generator";
  let description = [{
    The seed and the stream, 0 unless given, are read as unsigned. The engine is
    "philox" unless it is given as "sfc64" or "sobol". Sobol points have 16
    replicates unless another count is given.

    ```mlir
    %generator = kybos.generator.create %seed stream %rank
    ```
  }];
  let arguments = (ins I64:$seed, Optional<I64>:$stream,
                       OptionalAttr<StrAttr>:$engine,
                       OptionalAttr<I64Attr>:$replicates);
  let results = (outs Kybos_Generator:$generator);
  let assemblyFormat = [{
    $seed (`stream` $stream^)? (`engine` $engine^)? (`replicates` $replicates^)?
    attr-dict
  }];
}

def Kybos_FillOp : Kybos_HostOp<"fill", [
    AttrSizedOperandSegments, Kybos_QueuedOpInterface]> {
  let summary = "Fill a buffer with random values";
  let description = [{
    Names a distribution and its parameters as the `kybos.rng` ops do. Each
    element, in row-major order, advances the generator by 1, so two fills equal
    one that is as long as both. A parameter may be a buffer, which is broadcast
    as in NumPy. "bernoulli" fills a buffer of any type with 0 and 1.

    ```mlir
    kybos.fill %buffer with "normal"(%loc, %scale : f32, f32) using %generator
        : memref<?xf32>
    ```
  }];
  let arguments = (ins
    Kybos_Buffer:$buffer,
    StrAttr:$distribution,
    Variadic<AnyType>:$parameters,
    Optional<Kybos_Generator>:$generator,
    Optional<Kybos_Queue>:$queue);
  let assemblyFormat = [{
    $buffer (`on` $queue^)? `with` $distribution
    (`(` $parameters^ `:` type($parameters) `)`)? (`using` $generator^)?
    attr-dict `:` type($buffer)
  }];
  let hasVerifier = 1;
}

def Kybos_DeclareFillOp : Kybos_Op<"declare_fill", [HasParent<"::mlir::ModuleOp">]> {
  let summary = "Include a fill's kernel in the program";
  let description = [{
    With it, C++ that links only the runtime can call `kybos::fill` on the
    program's artifact. The types are those of the parameters, a memref standing
    for any array, and of a value.

    ```mlir
    kybos.declare_fill "normal" : (memref<?xf32>, f32) -> f32
    ```
  }];
  let arguments = (ins StrAttr:$distribution, TypeAttrOf<FunctionType>:$signature);
  let assemblyFormat = "$distribution attr-dict `:` $signature";
  let hasVerifier = 1;
}

def Kybos_MatmulOp : Kybos_HostOp<"matmul", [Kybos_QueuedOpInterface]> {
  let summary = "Add a matrix product to a buffer";
  let description = [{
    `linalg.matmul` and `linalg.batch_matmul` lower to it. The buffers are all
    of `f32` or all of `f64`. The last two axes of each hold a matrix, and the
    factors' other axes are broadcast as in NumPy. Each element of `out` gains
    its terms one by one, unless the product is `fast`.

    ```mlir
    kybos.matmul %a, %b transposed into %c on %queue
        : memref<?x8xf32>, memref<4x8xf32> into memref<?x4xf32>
    ```
  }];
  let arguments = (ins
    Kybos_Buffer:$left,
    Kybos_Buffer:$right,
    Kybos_Buffer:$out,
    Optional<Kybos_Queue>:$queue,
    UnitAttr:$transposesLeft,
    UnitAttr:$transposesRight,
    UnitAttr:$fast);
  let assemblyFormat = [{
    (`fast` $fast^)? $left (`transposed` $transposesLeft^)? `,`
    $right (`transposed` $transposesRight^)? `into` $out (`on` $queue^)?
    attr-dict `:` type($left) `,` type($right) `into` type($out)
  }];
  let hasVerifier = 1;
}

def Kybos_DeclareMatmulOp : Kybos_Op<"declare_matmul", [HasParent<"::mlir::ModuleOp">]> {
  let summary = "Include a matrix product's kernel in the program";
  let description = [{
    With it, C++ that links only the runtime can call `kybos::matmul` on the
    program's artifact.

    ```mlir
    kybos.declare_matmul fast : f32
    ```
  }];
  let arguments = (ins TypeAttrOf<Kybos_Float>:$elementType, UnitAttr:$fast);
  let assemblyFormat = "(`fast` $fast^)? attr-dict `:` $elementType";
}

def Kybos_PrintOp : Kybos_HostOp<"print"> {
  let summary = "Print a line to standard output";
  let description = [{
    Each field of the format shows the next value: a scalar, a buffer, a device
    or a queue's device. `{{` and `}}` are braces.

    | Field | Shows |
    |---|---|
    | `{}` | a signed integer, or the shortest decimal that reads back as the float |
    | `{:u}` | an integer as unsigned |
    | `{:x}` | a number's bits in hexadecimal |
    | `{:.6f}`, `{:.6e}` | a float with that many decimals, up to 99 |

    ```mlir
    kybos.print "price {:.4f} on {}" (%mean, %queue : f64, !kybos.queue)
    ```
  }];
  let arguments = (ins
    StrAttr:$format,
    Variadic<AnyTypeOf<[Kybos_Scalar, Index, Kybos_Buffer, Kybos_Device,
                        Kybos_Queue]>>:$values);
  let assemblyFormat = [{
    $format (` ` `(` $values^ `:` type($values) `)`)? attr-dict
  }];
  let hasVerifier = 1;
}

#endif // KYBOS_DIALECT_HOSTOPS_TD
