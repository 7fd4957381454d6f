// RUN: kybos-opt %s --split-input-file --kybos-portable --kybos-vectorize=width=8 \
// RUN:   --canonicalize --cse | FileCheck %s

// A loop on which all items agree keeps a scalar counter and has no mask.
// CHECK-LABEL: func.func @uniform_loop
// CHECK: scf.while
// CHECK: scf.while {{.*}} : (i32, vector<8xf32>) ->
// CHECK-NOT: arith.select
// CHECK: arith.mulf {{.*}} : vector<8xf32>
kybos.kernel @uniform_loop(%item: i64, %steps: i32) -> f32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %start = arith.sitofp %item : i64 to f32
  %end = scf.for %i = %zero to %steps step %one iter_args(%x = %start) -> f32 : i32 {
    %square = arith.mulf %x, %x : f32
    scf.yield %square : f32
  }
  kybos.return %end : f32
}

// -----

// A divergent loop carries a mask, and the value with which each lane left. Its
// counter is the same in all the lanes that remain, and so stays scalar.
// CHECK-LABEL: func.func @divergent_loop
// CHECK: scf.while
// CHECK: scf.while {{.*}} : (i64, vector<8xi32>, vector<8xi64>) ->
kybos.kernel @divergent_loop(%item: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %root = scf.while (%i = %zero) : (i64) -> i64 {
    %square = arith.muli %i, %i : i64
    %more = arith.cmpi slt, %square, %item : i64
    scf.condition(%more) %i : i64
  } do {
  ^bb0(%i: i64):
    %next = arith.addi %i, %one : i64
    scf.yield %next : i64
  }
  kybos.return %root : i64
}

// -----

// One scalar test stands for the bounds checks of consecutive items, which are
// then one load. The checks of each lane and the gather are on the other path.
// CHECK-LABEL: func.func @consecutive
// CHECK-NOT: arith.cmpi {{.*}} vector
// CHECK: llvm.intr.expect
// CHECK: scf.if
// CHECK: arith.cmpi {{.*}} vector<8xi64>
// CHECK: llvm.load {{.*}} -> vector<8xf32>
// CHECK: } else {
// CHECK: llvm.intr.masked.gather
kybos.kernel @consecutive(%item: i64, %a: memref<?xf32>) -> f32 {
  %i = arith.index_cast %item : i64 to index
  %x = memref.load %a[%i] : memref<?xf32>
  kybos.return %x : f32
}
