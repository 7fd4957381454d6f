// Every op prints as it is written, through its own form and the generic one.

// RUN: kybos-opt %s | kybos-opt | FileCheck %s
// RUN: kybos-opt %s --mlir-print-op-generic | kybos-opt | FileCheck %s

// CHECK-LABEL: kybos.kernel @draws(%arg0: i64, %arg1: !kybos.rng, %arg2: f32, %arg3: f64) -> f32
kybos.kernel @draws(%item: i64, %rng: !kybos.rng, %x: f32, %y: f64) -> f32 {
  // CHECK-NEXT: = kybos.rng.bits %arg1 : i32
  %word, %r0 = kybos.rng.bits %rng : i32
  // CHECK-NEXT: = kybos.rng.uniform %arg1, %arg3, %arg3 : f64
  %u, %r1 = kybos.rng.uniform %rng, %y, %y : f64
  // CHECK-NEXT: %[[Z:.*]], %{{.*}} = kybos.rng.normal %arg1 : f32
  %z, %r2 = kybos.rng.normal %rng : f32
  // CHECK-NEXT: = kybos.rng.exponential %arg1, %arg2 : f32
  %e, %r3 = kybos.rng.exponential %rng, %x : f32
  // CHECK-NEXT: = kybos.rng.integers %arg1, %arg0, %arg0 : i64
  %k, %r4 = kybos.rng.integers %rng, %item, %item : i64
  // CHECK-NEXT: %[[B:.*]], %{{.*}} = kybos.rng.bernoulli %arg1, %arg2 : f32 -> i1
  %b, %r5 = kybos.rng.bernoulli %rng, %x : f32 -> i1
  // CHECK-NEXT: = kybos.rng.gamma %arg1, %arg2, %arg2 : f32
  %g, %r6 = kybos.rng.gamma %rng, %x, %x : f32
  // CHECK-NEXT: = kybos.rng.beta %arg1, %arg3, %arg3 : f64
  %h, %r7 = kybos.rng.beta %rng, %y, %y : f64
  // CHECK-NEXT: = kybos.rng.poisson %arg1, %arg3 : f64 -> i64
  %p, %r8 = kybos.rng.poisson %rng, %y : f64 -> i64
  // CHECK-NEXT: = kybos.rng.binomial %arg1, %arg0, %arg3 : i64, f64 -> i64
  %n, %r9 = kybos.rng.binomial %rng, %item, %y : i64, f64 -> i64
  // CHECK-NEXT: = kybos.permute %arg0 of %arg0 key %arg0, %arg0
  %j = kybos.permute %item of %item key %item, %item
  // CHECK-NEXT: = kybos.hypot %arg2, %arg2 : f32
  %length = kybos.hypot %x, %x : f32
  // CHECK-NEXT: = kybos.rng.create %arg0, %arg0
  %own = kybos.rng.create %item, %item
  // CHECK-NEXT: = kybos.rng.fold_in %arg1, %arg0
  %child = kybos.rng.fold_in %rng, %item
  // CHECK-NEXT: kybos.check %[[B]], "plain"{{$}}
  kybos.check %b, "plain"
  // CHECK-NEXT: kybos.check %[[B]], "at {}" (%arg0) kind index
  kybos.check %b, "at {}" (%item) kind index
  // CHECK-NEXT: kybos.return %[[Z]] : f32
  kybos.return %z : f32
}

// CHECK-LABEL: kybos.kernel @lowered(%arg0: i64, %arg1: memref<?xi32> {kybos.unsigned}) attributes {precision = "fast"}
kybos.kernel @lowered(%item: i64, %out: memref<?xi32> {kybos.unsigned})
    attributes {precision = "fast"} {
  // CHECK-NEXT: %[[W:[a-z0-9]*]], {{.*}} = kybos.philox %arg0, %arg0, %arg0
  %w:4 = kybos.philox %item, %item, %item
  // CHECK-NEXT: = kybos.lookup dense<[1, 2]> : tensor<2xi8> [%arg0] : i8
  %x = kybos.lookup dense<[1, 2]> : tensor<2xi8> [%item] : i8
  // CHECK-NEXT: = kybos.position %arg0, %arg0
  %p:2 = kybos.position %item, %item
  // CHECK-NEXT: kybos.store_run %[[W]] into %arg1[%arg0] extent %arg0 offset %arg0 stride %arg0 : i32 into memref<?xi32>
  kybos.store_run %w#0 into %out[%item] extent %item offset %item stride %item
      : i32 into memref<?xi32>
  kybos.return
}

// CHECK: kybos.declare_fill "normal" : (memref<?xf32>, f32) -> f32
kybos.declare_fill "normal" : (memref<?xf32>, f32) -> f32

// CHECK-LABEL: func.func @main(%arg0: i64 {kybos.default = 3 : i64}, %arg1: f32, %arg2: f64)
func.func @main(%n: i64 {kybos.default = 3 : i64}, %x: f32, %y: f64) {
  // CHECK-NEXT: %[[D:.*]] = kybos.device.select "gpu,cpu"
  %device = kybos.device.select "gpu,cpu"
  // CHECK-NEXT: = kybos.device.count{{$}}
  %any = kybos.device.count
  // CHECK-NEXT: = kybos.device.count "gpu"
  %gpus = kybos.device.count "gpu"
  // CHECK-NEXT: %[[Q:.*]] = kybos.queue.create %[[D]]
  %queue = kybos.queue.create %device
  // CHECK-NEXT: = kybos.queue.current
  %current = kybos.queue.current
  // CHECK-NEXT: %[[G:.*]] = kybos.generator.create %arg0 stream %arg0
  %generator = kybos.generator.create %n stream %n
  // CHECK-NEXT: %[[A:.*]] = kybos.alloc(%arg0) on %[[Q]] : memref<?xi32>
  %buffer = kybos.alloc(%n) on %queue : memref<?xi32>
  // CHECK-NEXT: kybos.fill %[[A]] on %[[Q]] with "bits" using %[[G]] : memref<?xi32>
  kybos.fill %buffer on %queue with "bits" using %generator : memref<?xi32>
  // CHECK-NEXT: kybos.copy %[[A]] to %[[A]] : memref<?xi32> to memref<?xi32>
  kybos.copy %buffer to %buffer : memref<?xi32> to memref<?xi32>
  // CHECK-NEXT: %[[E:.*]] = kybos.launch @lowered on %[[Q]] items %arg0 from %arg0 args(%[[A]] : memref<?xi32>)
  %event = kybos.launch @lowered on %queue items %n from %n args(%buffer : memref<?xi32>)
  // CHECK-NEXT: kybos.wait %[[E]] : !kybos.event
  kybos.wait %event : !kybos.event
  // CHECK-NEXT: = kybos.map @draws items %arg0 using %[[G]] args(%arg1, %arg2 : f32, f64) -> memref<?xf32>
  %values = kybos.map @draws items %n using %generator args(%x, %y : f32, f64) -> memref<?xf32>
  // CHECK-NEXT: = kybos.mean @draws items %arg0 args(%arg1, %arg2 : f32, f64) -> f64, f64
  %mean:2 = kybos.mean @draws items %n args(%x, %y : f32, f64) -> f64, f64
  // CHECK-NEXT: %[[T:.*]] = kybos.context %[[D]] : !kybos.device -> f64 {
  %total = kybos.context %device : !kybos.device -> f64 {
    // CHECK-NEXT: %[[S:.*]] = kybos.sum @draws items %arg0 args(%arg1, %arg2 : f32, f64) -> f64
    %sum = kybos.sum @draws items %n args(%x, %y : f32, f64) -> f64
    // CHECK-NEXT: kybos.yield %[[S]] : f64
    kybos.yield %sum : f64
  }
  // CHECK: kybos.print "{:.3f}" (%[[T]] : f64)
  kybos.print "{:.3f}" (%total : f64)
  return
}
