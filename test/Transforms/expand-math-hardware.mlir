// RUN: kybos-opt %s --kybos-expand-math=hardware-math | FileCheck %s --implicit-check-not=math.

// Only a fast kernel's f32 functions are left to the hardware.
// CHECK-LABEL: @fast
// CHECK: math.exp2 {{.*}} : f32
func.func @fast(%x: f32, %y: f64) -> (f32, f64) attributes {kybos.fast} {
  %0 = math.exp %x : f32
  %1 = math.exp %y : f64
  return %0, %1 : f32, f64
}

// CHECK-LABEL: @exact
func.func @exact(%x: f32) -> f32 {
  %0 = math.exp %x : f32
  return %0 : f32
}
