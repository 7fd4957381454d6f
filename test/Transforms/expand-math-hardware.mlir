// RUN: kybos-opt %s --kybos-expand-math=hardware-math | FileCheck %s --implicit-check-not=math.

// Only a fast kernel's f32 functions are left to the hardware.
// CHECK-LABEL: @fast
// CHECK: math.exp2 {{.*}} : f32
func.func @fast(%x: f32, %y: f64) -> (f32, f64) attributes {kybos.fast} {
  %0 = math.exp %x : f32
  %1 = math.exp %y : f64
  return %0, %1 : f32, f64
}

// The logarithm of a large argument is the hardware's.
// CHECK-LABEL: @inverse_hyperbolic
// CHECK: math.sqrt
// CHECK: scf.if
// CHECK: math.log2
func.func @inverse_hyperbolic(%x: f32) -> f32 attributes {kybos.fast} {
  %0 = math.asinh %x : f32
  return %0 : f32
}

// CHECK-LABEL: @exact
func.func @exact(%x: f32) -> f32 {
  %0 = math.exp %x : f32
  return %0 : f32
}
