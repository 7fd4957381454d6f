// RUN: kybos-opt %s --kybos-flatten-kernels --kybos-add-sum-entries | FileCheck %s
// RUN: kybos-opt %s --kybos-flatten-kernels --kybos-add-sum-entries=merge-in-workgroups \
// RUN:   | FileCheck %s --check-prefix=SHARED

// One entry for each type, its sign included. None uses a float or an array.
// CHECK-LABEL: func @results
// CHECK-LABEL: func @kybos_sum_i32(
// CHECK: arith.extsi
// CHECK-LABEL: func @kybos_sum_u32(
// CHECK-NOT: arith.extsi
// CHECK-LABEL: func @kybos_sum_f64(
// CHECK-NOT: {{f64|alloca}}
// CHECK: atomic_rmw addi
// CHECK-NOT: func.func
// SHARED-LABEL: func @kybos_sum_f64(
// SHARED: memref.alloca() : memref<3084xi64, 3>
// SHARED-COUNT-2: call @kybos_barrier()
// SHARED: func.func private @kybos_barrier()
kybos.kernel @results(%item: i64, %x: f64, %n: i32)
    -> (f64, i32 {kybos.unsigned}, memref<3xf64>, i32) {
  %row = memref.alloca() : memref<3xf64>
  kybos.return %x, %n, %row, %n : f64, i32, memref<3xf64>, i32
}
