// RUN: kybos-opt %s --kybos-expand-math | FileCheck %s

// The exponent is compared with a rough logarithm, and the exponential is
// computed only where that is in doubt.
// CHECK-LABEL: @accept
// CHECK: %[[Z:.*]], %{{.*}} = kybos.rng.normal
// CHECK: %[[SIDES:.*]]:2 = scf.if {{.*}} -> (f64, f64)
// CHECK: scf.yield %arg2,
// CHECK-NEXT: else
// CHECK-NEXT: scf.yield %{{.*}}, %[[Z]]
// CHECK: arith.cmpf olt, %[[SIDES]]#0, %[[SIDES]]#1
kybos.kernel @accept(%item: i64, %rng: !kybos.rng, %u: f64) -> i1 {
  %z, %next = kybos.rng.normal %rng : f64
  %chance = math.exp %z : f64
  %accepts = arith.cmpf olt, %u, %chance : f64
  kybos.return %accepts : i1
}

// An exponential that all items share is cheaper than a squeeze for each.
// CHECK-LABEL: @shared
// CHECK-NOT: scf.if {{.*}} -> (f64, f64)
kybos.kernel @shared(%item: i64, %rng: !kybos.rng, %z: f64) -> i1 {
  %u, %next = kybos.rng.normal %rng : f64
  %chance = math.exp %z : f64
  %accepts = arith.cmpf olt, %u, %chance : f64
  kybos.return %accepts : i1
}
