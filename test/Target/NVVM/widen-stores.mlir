// RUN: kybos-opt %s --kybos-widen-stores | FileCheck %s

// A run that is strided, misaligned or cut by an end keeps its scalar stores.
// CHECK-LABEL: func @whole
// CHECK: scf.if
// CHECK: llvm.store {{.*}} {alignment = 16 : i64} : vector<2xf64>
// CHECK-NEXT: else
// CHECK-NEXT: kybos.store_run
func.func @whole(%x: f64, %out: memref<?xf64>, %i: i64, %n: i64, %o: i64, %s: i64) {
  kybos.store_run %x, %x into %out[%i] extent %n offset %o stride %s
      : f64, f64 into memref<?xf64>
  return
}

// One value needs no widening, and no instruction stores 32 bytes.
// CHECK-LABEL: func @others
// CHECK-NOT: llvm.store
func.func @others(%x: f32, %y: f64, %a: memref<?xf32>, %b: memref<?xf64>, %i: i64) {
  kybos.store_run %x into %a[%i] extent %i offset %i stride %i
      : f32 into memref<?xf32>
  kybos.store_run %y, %y, %y, %y into %b[%i] extent %i offset %i stride %i
      : f64, f64, f64, f64 into memref<?xf64>
  return
}
