// RUN: kybos-opt %s --kybos-expand-primitives --canonicalize | FileCheck %s

// Folded, the expansion gives Random123's answer for all zeros: 6627e8d5.
// CHECK-LABEL: @philox
// CHECK-NEXT: %[[WORD:.*]] = arith.constant 1713891541 : i32
// CHECK-NEXT: return %[[WORD]]
func.func @philox() -> i32 {
  %zero = arith.constant 0 : i64
  %w:4 = kybos.philox %zero, %zero, %zero
  return %w#0 : i32
}

// CHECK-LABEL: @store_run
// CHECK: scf.if
// CHECK: memref.store %arg1
// CHECK: scf.if
// CHECK: memref.store %arg2
func.func @store_run(%memory: memref<?xf64>, %a: f64, %b: f64, %i: i64, %n: i64) {
  kybos.store_run %a, %b into %memory[%i] extent %n offset %i stride %n
      : f64, f64 into memref<?xf64>
  return
}
