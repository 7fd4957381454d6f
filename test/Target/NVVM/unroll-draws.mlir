// RUN: kybos-opt %s --kybos-prepare --kybos-portable --kybos-unroll-draws \
// RUN:   | FileCheck %s

// CHECK: loop_unroll<count = 4

// CHECK-LABEL: func @draws
// CHECK: loop_annotation
kybos.kernel @draws(%item: i64, %rng: !kybos.rng) -> f32 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %start = arith.constant 0.0 : f32
  %end:2 = scf.for %i = %zero to %item step %one
      iter_args(%sum = %start, %stream = %rng) -> (f32, !kybos.rng) : i64 {
    %u, %rest = kybos.rng.uniform %stream : f32
    %next = arith.addf %sum, %u : f32
    scf.yield %next, %rest : f32, !kybos.rng
  }
  kybos.return %end#0 : f32
}

// CHECK-LABEL: func @draws_nothing
// CHECK: scf.while
// CHECK-NOT: loop_annotation
kybos.kernel @draws_nothing(%item: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %end = scf.for %i = %zero to %item step %one iter_args(%sum = %one) -> i64 : i64 {
    %next = arith.addi %sum, %i : i64
    scf.yield %next : i64
  }
  kybos.return %end : i64
}
