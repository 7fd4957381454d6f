// RUN: kybos-opt %s --kybos-flatten-kernels --kybos-add-sum-entries | FileCheck %s

// One entry for each type, its sign included. None uses a float.
// CHECK-LABEL: func @results
// CHECK-LABEL: func @kybos_sum_i32(
// CHECK: arith.extsi
// CHECK-LABEL: func @kybos_sum_u32(
// CHECK-NOT: arith.extsi
// CHECK-LABEL: func @kybos_sum_f64(
// CHECK-NOT: f64
// CHECK: atomic_rmw addi
// CHECK-NOT: func.func
kybos.kernel @results(%item: i64, %x: f64, %n: i32)
    -> (f64, i32 {kybos.unsigned}, memref<3xf64>, i32) {
  %row = memref.alloca() : memref<3xf64>
  kybos.return %x, %n, %row, %n : f64, i32, memref<3xf64>, i32
}
