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

// No instruction stores more than 16 bytes.
// CHECK-LABEL: func @pieces
// CHECK: arith.constant 15 : i32
// CHECK: scf.if
// CHECK: llvm.insertelement %arg0
// CHECK: llvm.store {{.*}} {alignment = 16 : i64} : vector<2xf64>
// CHECK: llvm.insertelement %arg1
// CHECK: %[[OFFSET:.*]] = arith.constant 16 : i64
// CHECK-NEXT: %[[SECOND:.*]] = llvm.getelementptr %{{.*}}[%[[OFFSET]]] {{.*}}, i8
// CHECK-NEXT: llvm.store %{{.*}}, %[[SECOND]] {alignment = 16 : i64} : vector<2xf64>
// CHECK-NEXT: else
func.func @pieces(%x: f64, %y: f64, %out: memref<?xf64>, %i: i64) {
  kybos.store_run %x, %x, %y, %y into %out[%i] extent %i offset %i stride %i
      : f64, f64, f64, f64 into memref<?xf64>
  return
}

// CHECK-LABEL: func @one_value
// CHECK-NOT: llvm.store
func.func @one_value(%x: f32, %out: memref<?xf32>, %i: i64) {
  kybos.store_run %x into %out[%i] extent %i offset %i stride %i
      : f32 into memref<?xf32>
  return
}
