// RUN: kybos-opt %s --kybos-correct-rounding | FileCheck %s

// The device is asked only for f32 estimates.
// CHECK-LABEL: func @doubles
// CHECK-NOT: {{(divf|sqrt) .*f64}}
// CHECK: arith.divf {{.*}} : f32
// CHECK-NOT: {{(divf|sqrt) .*f64}}
// CHECK: math.sqrt {{.*}} : f32
// CHECK-NOT: {{(divf|sqrt) .*f64}}
func.func @doubles(%x: f64, %y: f64) -> f64 attributes {kybos.entry} {
  %quotient = arith.divf %x, %y : f64
  %root = math.sqrt %quotient : f64
  return %root : f64
}

// CHECK-LABEL: func @power_of_two
// CHECK: %[[QUARTER:.*]] = arith.constant 2.500000e-01
// CHECK-NEXT: %[[PRODUCT:.*]] = arith.mulf %{{.*}}, %[[QUARTER]]
// CHECK-NEXT: return %[[PRODUCT]]
func.func @power_of_two(%x: f32) -> f32 attributes {kybos.entry} {
  %four = arith.constant 4.0 : f32
  %quotient = arith.divf %x, %four : f32
  return %quotient : f32
}

// CHECK-LABEL: func @fast
// CHECK-NEXT: arith.divf
// CHECK-NEXT: return
func.func @fast(%x: f64, %y: f64) -> f64 attributes {kybos.entry, kybos.fast} {
  %quotient = arith.divf %x, %y : f64
  return %quotient : f64
}
