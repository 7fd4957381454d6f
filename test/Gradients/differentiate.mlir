// RUN: kybos-opt %s --split-input-file --kybos-differentiate | FileCheck %s

// The draw is made once, and each direction has only the ops that it needs.
// CHECK-LABEL: kybos.kernel @slopes(
// CHECK-SAME: %[[SPOT:[^:]*]]: f64, %[[VOL:[^:]*]]: f64) -> (f64, f64, f64)
// CHECK-SAME: precision = "fast"
// CHECK: %[[Z:[^,]*]], %{{.*}} = kybos.rng.normal
// CHECK-NOT: kybos.rng
// CHECK: %[[SHOCK:.*]] = arith.mulf %[[VOL]], %[[Z]]
// CHECK-NEXT: %[[DSHOCK:.*]] = arith.mulf %{{.*}}, %[[Z]]
// CHECK-NEXT: %[[GROWTH:.*]] = math.exp %[[SHOCK]]
// CHECK: %[[MOVES:.*]] = arith.cmpf une, %[[GROWTH]]
// CHECK-NEXT: %[[SLOPE:.*]] = arith.mulf %[[DSHOCK]], %[[GROWTH]]
// CHECK-NEXT: arith.constant 0.0
// CHECK-NEXT: %[[DGROWTH:.*]] = arith.select %[[MOVES]], %[[SLOPE]]
// CHECK-NEXT: %[[PRICE:.*]] = arith.mulf %[[SPOT]], %[[GROWTH]]
// CHECK-NEXT: %[[DELTA:.*]] = arith.mulf %{{.*}}, %[[GROWTH]]
// CHECK-NEXT: %[[VEGA:.*]] = arith.mulf %[[DGROWTH]], %[[SPOT]]
// CHECK-NEXT: kybos.return %[[PRICE]], %[[DELTA]], %[[VEGA]]
// CHECK-NOT: kybos.gradient
kybos.kernel @price(%item: i64, %rng: !kybos.rng, %spot: f64, %vol: f64) -> f64
    attributes {precision = "fast"} {
  %z, %next = kybos.rng.normal %rng : f64
  %shock = arith.mulf %vol, %z : f64
  %growth = math.exp %shock : f64
  %price = arith.mulf %spot, %growth : f64
  kybos.return %price : f64
}
kybos.gradient @slopes of @price wrt [0, 1]

// -----

// A loop carries a tangent only for what depends on an input and bears on a result.
// CHECK-LABEL: kybos.kernel @slope(
// CHECK: scf.for {{.*}} -> (f32, f32, f32, f32)
// CHECK-NOT: math.cos
// CHECK: kybos.return {{.*}} : f32, f64
kybos.kernel @power(%item: i64, %x: f32, %other: f32) -> f32 {
  %zero = arith.constant 0 : i64
  %step = arith.constant 1 : i64
  %out:3 = scf.for %i = %zero to %item step %step
      iter_args(%product = %other, %fixed = %other, %unused = %x)
      -> (f32, f32, f32) : i64 {
    %more = arith.mulf %product, %x : f32
    %twice = arith.addf %fixed, %fixed : f32
    %sine = math.sin %unused : f32
    scf.yield %more, %twice, %sine : f32, f32, f32
  }
  %sum = arith.addf %out#0, %out#1 : f32
  kybos.return %sum : f32
}
kybos.gradient @slope of @power wrt [0]

// -----

// An array has one direction, along the element that a new parameter names. A jump
// in a result that is left out does not matter.
// CHECK-LABEL: kybos.kernel @by_element(
// CHECK-SAME: %{{.*}}: memref<?xf32>, %{{.*}}: i64) -> (f32, f64)
kybos.kernel @read(%item: i64, %table: memref<?xf32>) -> (i32, f32) {
  %i = arith.index_cast %item : i64 to index
  %x = memref.load %table[%i] : memref<?xf32>
  %whole = arith.fptosi %x : f32 to i32
  kybos.return %whole, %x : i32, f32
}
kybos.gradient @by_element of @read wrt [0] results [1]
