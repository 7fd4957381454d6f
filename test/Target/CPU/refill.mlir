// RUN: kybos-opt %s --split-input-file --kybos-portable --kybos-vectorize=width=8 \
// RUN:   | FileCheck %s

// A loop that lanes leave at different times is there twice: once for lanes in
// step, with a scalar counter, and once for lanes that are refilled.
// CHECK-LABEL: func.func @uneven
// CHECK: llvm.intr.ctpop
// CHECK: arith.xori {{.*}} : i64
// CHECK: llvm.intr.ctpop
// CHECK: arith.xori {{.*}} : vector<8xi64>
kybos.kernel @uneven(%item: i64, %key: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %end = scf.for %i = %zero to %item step %one iter_args(%x = %key) -> i64 : i64 {
    %next = arith.xori %x, %i : i64
    scf.yield %next : i64
  }
  kybos.return %end : i64
}

// -----

// A sampler's own loop ends after a few trips, and gets no second copy.
// CHECK-LABEL: func.func @rejection
// CHECK-NOT: llvm.intr.ctpop
kybos.kernel @rejection(%item: i64, %rng: !kybos.rng, %shape: f32) -> f32 {
  %x, %next = kybos.rng.gamma %rng, %shape, %shape : f32
  kybos.return %x : f32
}

// -----

// A vector's local arrays must fit 1 MiB, so four items of 256 KiB run together.
// CHECK-LABEL: func.func @large_local
// CHECK: llvm.alloca {{.*}} !llvm.array<262144 x f32>
// CHECK-NOT: vector<8x
// CHECK: vector<4xf32>
kybos.kernel @large_local(%item: i64) -> f32 {
  %i = arith.index_cast %item : i64 to index
  %local = memref.alloca() : memref<65536xf32>
  %x = memref.load %local[%i] : memref<65536xf32>
  kybos.return %x : f32
}
