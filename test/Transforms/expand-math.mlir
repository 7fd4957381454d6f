// RUN: kybos-opt %s --kybos-expand-math | FileCheck %s \
// RUN:   --implicit-check-not=math. --implicit-check-not=f64 --implicit-check-not=maximumf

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
