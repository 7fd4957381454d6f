// RUN: kybos-opt %s --split-input-file --kybos-prepare --kybos-unpin | FileCheck %s

// Straight code needs no tape. An array's gradient is a tally, with a first axis
// for the results, and a scalar's is a further result.
// CHECK-LABEL: kybos.kernel @straight.grad(
// CHECK-SAME: %[[TALLY:[^:]*]]: !kybos.tally) -> (f32, f64)
// CHECK-NOT: kybos.scratch
// CHECK: kybos.tally.add %{{.*}} to %[[TALLY]]{{\[}}%{{.*}}, %{{.*}}] : f32
kybos.kernel @straight(%item: i64, %scale: f32, %x: memref<?xf32>) -> f32 {
  %index = arith.index_cast %item : i64 to index
  %element = memref.load %x[%index] : memref<?xf32>
  %product = arith.mulf %scale, %element : f32
  kybos.return %product : f32
}
kybos.gradient @straight.grad of @straight wrt [0, 1] mode reverse

// -----

// A short loop's tape holds all of it, so there is no checkpoint and no replay.
// The counter and the element that it picks are computed again, not kept.
// CHECK-LABEL: kybos.kernel @short.grad(
// CHECK: memref.alloca() {kybos.scratch} : memref<101x1xf64>
// CHECK-NOT: kybos.scratch
// CHECK: kybos.rng.normal
// CHECK-NOT: kybos.rng.{{normal|save}}
// CHECK: kybos.return
kybos.kernel @short(%item: i64, %rng: !kybos.rng, %vols: memref<?xf64>) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %zero = arith.constant 0.0 : f64
  %end:2 = scf.for %k = %c0 to %c100 step %c1 iter_args(%x = %zero, %now = %rng)
      -> (f64, !kybos.rng) {
    %z, %next = kybos.rng.normal %now : f64
    %vol = memref.load %vols[%k] : memref<?xf64>
    %variance = arith.mulf %vol, %vol : f64
    %move = arith.mulf %variance, %z : f64
    %moved = arith.addf %x, %move : f64
    scf.yield %moved, %next : f64, !kybos.rng
  }
  kybos.return %end#0 : f64
}
kybos.gradient @short.grad of @short wrt [0] mode reverse

// -----

// A loop of unknown length saves its stream, and has one more copy to replay.
// CHECK-LABEL: kybos.kernel @long.grad(
// CHECK: scf.while
// CHECK: kybos.rng.save
// CHECK: kybos.rng.uniform
// CHECK: kybos.rng.restore
// CHECK: kybos.rng.uniform
// CHECK-NOT: kybos.rng.uniform
// CHECK: kybos.return
kybos.kernel @long(%item: i64, %rng: !kybos.rng, %rate: f32) -> f32 {
  %limit = arith.constant 0.999 : f32
  %end:2 = scf.while (%x = %rate, %now = %rng) : (f32, !kybos.rng) -> (f32, !kybos.rng) {
    %u, %next = kybos.rng.uniform %now : f32
    %again = arith.cmpf olt, %u, %limit : f32
    scf.condition(%again) %x, %next : f32, !kybos.rng
  } do {
  ^bb0(%x: f32, %now: !kybos.rng):
    %grown = arith.mulf %x, %rate : f32
    scf.yield %grown, %now : f32, !kybos.rng
  }
  kybos.return %end#0 : f32
}
kybos.gradient @long.grad of @long wrt [0] mode reverse

// -----

// An item's own element gives a result, its own row an array, and all else a tally.
// CHECK-LABEL: kybos.kernel @mixed.vjp(
// CHECK-SAME: f32, %{{[^:]*}}: memref<?xf32>, %{{[^:]*}}: i64, %{{[^:]*}}: memref<?x4xf32>, %{{[^:]*}}: !kybos.tally, %{{[^:]*}}: !kybos.tally) -> bf16
// CHECK-NOT: kybos.scratch
// CHECK: kybos.return
kybos.kernel @mixed(%item: i64, %own: memref<?xbf16>, %rows: memref<?x4xf32>,
                    %shared: memref<?xf32>, %scale: f32) -> (i64, f32) {
  %index = arith.index_cast %item : i64 to index
  %c2 = arith.constant 2 : index
  %half = memref.load %own[%index] : memref<?xbf16>
  %a = arith.extf %half : bf16 to f32
  %b = memref.load %rows[%index, %c2] : memref<?x4xf32>
  %c = memref.load %shared[%c2] : memref<?xf32>
  %ab = arith.mulf %a, %b : f32
  %cd = arith.mulf %c, %scale : f32
  %sum = arith.addf %ab, %cd : f32
  kybos.return %item, %sum : i64, f32
}
kybos.gradient @mixed.vjp of @mixed wrt [0, 1, 2, 3] mode product
