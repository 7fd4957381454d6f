// RUN: kybos-opt %s --kybos-inline-helpers | FileCheck %s --implicit-check-not=func.

func.func private @inner(%x: f32) -> f32 {
  %y = math.exp %x : f32
  return %y : f32
}
func.func private @outer(%x: f32) -> f32 {
  %y = func.call @inner(%x) : (f32) -> f32
  return %y : f32
}

// The host's libm must not fold the exponential.
// CHECK-LABEL: kybos.kernel @k
// CHECK: %[[Y:.*]] = math.exp
// CHECK-NEXT: kybos.return %[[Y]]
kybos.kernel @k(%item: i64) -> f32 {
  %one = arith.constant 1.0 : f32
  %y = func.call @outer(%one) : (f32) -> f32
  kybos.return %y : f32
}
