// RUN: kybos-opt %s --split-input-file --verify-diagnostics --kybos-check-support

kybos.kernel @k(%item: i64, %x: f32) {
  // expected-error @+1 {{'math.fma' is refused}}
  %y = math.fma %x, %x, %x : f32
  kybos.return
}

// -----

kybos.kernel @k(%item: i64) {
  // expected-error @+1 {{the type 'i24' is refused}}
  %x = arith.trunci %item : i64 to i24
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %x: f32) {
  // expected-error @+1 {{fast-math flags could change the bits}}
  %y = arith.addf %x, %x fastmath<fast> : f32
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %x: f64) {
  // expected-error @+1 {{floats always round to nearest}}
  %y = arith.truncf %x upward : f64 to f32
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %b: i1, %a: memref<?xf32>) {
  // expected-error @+1 {{a kernel cannot choose an array at run time}}
  %c = arith.select %b, %a, %a : memref<?xf32>
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %a: memref<?xf32>) {
  %i = arith.index_cast %item : i64 to index
  // expected-error @+1 {{the axis must be a constant below the rank, 1}}
  %n = memref.dim %a, %i : memref<?xf32>
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %x: f32, %a: memref<f32>) {
  // expected-error @+1 {{the only atomic op is 'addi'}}
  %old = memref.atomic_rmw addf %x, %a[] : (f32, memref<f32>) -> f32
  kybos.return
}

// -----

kybos.kernel @k(%item: i64) {
  %a = memref.alloca() : memref<i64>
  // expected-error @+1 {{an atomic add needs a kernel's array parameter}}
  %old = memref.atomic_rmw addi %item, %a[] : (i64, memref<i64>) -> i64
  kybos.return
}

// -----

memref.global "private" constant @g : memref<2xi32> = dense<1>
kybos.kernel @k(%item: i64, %x: i32) {
  %i = arith.constant 0 : index
  %g = memref.get_global @g : memref<2xi32>
  // expected-error @+1 {{the constant @g can be used only by}}
  memref.store %x, %g[%i] : memref<2xi32>
  kybos.return
}

// -----

kybos.kernel @k(%item: i64) {
  // expected-error @+1 {{a local array needs constant extents above 0}}
  %a = memref.alloca() : memref<0xf32>
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %m: memref<?xi64>) {
  // expected-error @+1 {{only the compiler may create it}}
  kybos.store_run %item into %m[%item] extent %item offset %item stride %item
      : i64 into memref<?xi64>
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %x: bf16) -> bf16 {
  // expected-error @+1 {{compute in f32, between 'arith.extf' and 'arith.truncf'}}
  %twice = arith.addf %x, %x : bf16
  kybos.return %twice : bf16
}

// -----

func.func @main() {
  // expected-error @+1 {{a host program can hold f16 and bf16 only in buffers}}
  %one = arith.constant 1.0 : f16
  return
}

// -----

// expected-error @+1 {{local arrays may take at most 1048576 bytes an item}}
kybos.kernel @k(%item: i64) {
  %a = memref.alloca() : memref<262145xf32>
  kybos.return
}

// -----

// expected-error @+1 {{a kernel can return only a local array}}
kybos.kernel @k(%item: i64, %a: memref<2xf32>) -> memref<2xf32> {
  kybos.return %a : memref<2xf32>
}

// -----

func.func @main(%n: i64) {
  // expected-error @+1 {{a host program allocates with 'kybos.alloc'}}
  %a = memref.alloca() : memref<2xf32>
  return
}

// -----

func.func @main(%n: i64) {
  // expected-error @+1 {{gpux}}
  %device = kybos.device.select "gpux"
  return
}

// -----

func.func @main(%n: i64) {
  // expected-error @+1 {{cuda}}
  %count = kybos.device.count "cuda"
  return
}

// -----

// expected-error @+1 {{@main returns nothing}}
func.func @main(%n: i64) -> i64 {
  return %n : i64
}

// -----

// expected-error @+1 {{@main takes only i1, i8, i16, i32, i64, f32 and f64}}
func.func @main(%a: memref<2xf32>) {
  return
}

// -----

// expected-error @+1 {{a global must be a constant array}}
memref.global "private" @g : memref<2xi32> = dense<1>

// -----

// expected-error @+1 {{a module holds only kernels, functions and constant globals}}
%x = arith.constant 1 : i32

// -----

// expected-error @+1 {{is for the compiler's use}}
func.func @main() attributes {kybos.entry} {
  return
}
