// RUN: kybos-opt %s --kybos-expand-math | FileCheck %s \
// RUN:   --implicit-check-not=math. --implicit-check-not=f64 --implicit-check-not=maximumf \
// RUN:   --implicit-check-not=hypot

// Only the square root is left, and f32 needs no f64.
// CHECK-LABEL: @k
// CHECK: math.sqrt
kybos.kernel @k(%item: i64, %x: f32) -> f32 {
  %0 = math.exp %x : f32
  %1 = math.sin %0 : f32
  %2 = math.powf %1, %x : f32
  %3 = arith.maximumf %2, %x : f32
  %4 = math.sqrt %3 : f32
  kybos.return %4 : f32
}

// CHECK-LABEL: @inverse_hyperbolic
// CHECK-COUNT-2: math.sqrt
kybos.kernel @inverse_hyperbolic(%item: i64, %x: f32) -> f32 {
  %0 = math.asinh %x : f32
  %1 = math.acosh %0 : f32
  %2 = math.atanh %1 : f32
  kybos.return %2 : f32
}

// Tiny operands take a branch of their own.
// CHECK-LABEL: @length
// CHECK: math.sqrt
// CHECK: scf.if
// CHECK: math.sqrt
kybos.kernel @length(%item: i64, %x: f32, %y: f32) -> f32 {
  %0 = kybos.hypot %x, %y : f32
  kybos.return %0 : f32
}
