// RUN: kybos-opt %s --kybos-legalize-for-spirv | FileCheck %s

// A true i1 is -1 to a signed op.
// CHECK-LABEL: func @bools
// CHECK: %[[MINUS:.*]] = arith.constant -1 : i32
// CHECK: arith.select %{{.*}}, %[[MINUS]]
// CHECK: arith.cmpi slt, {{.*}} : i32
// CHECK: arith.addi {{.*}} : i32
func.func @bools(%a: i1, %b: i1) -> i1 {
  %less = arith.cmpi slt, %a, %b : i1
  %sum = arith.addi %less, %b : i1
  return %sum : i1
}

// CHECK-LABEL: func @exact
// CHECK-NOT: math.fma
// CHECK: arith.xori
// CHECK-NOT: arith.negf
func.func @exact(%x: f32, %y: f32) -> f32 {
  %product = arith.mulf %x, %y : f32
  %sum = arith.addf %product, %y : f32
  %negated = arith.negf %sum : f32
  return %negated : f32
}

// CHECK-LABEL: func @fast
// CHECK-SAME: (%[[X:.*]]: f32, %[[Y:.*]]: f32, %[[Z:.*]]: f32)
// CHECK-NEXT: %[[MINUS_X:.*]] = arith.negf %[[X]]
// CHECK-NEXT: %[[FIRST:.*]] = math.fma %[[MINUS_X]], %[[Y]], %[[Z]]
// CHECK-NEXT: %[[MINUS_Z:.*]] = arith.negf %[[Z]]
// CHECK-NEXT: math.fma %[[FIRST]], %[[Y]], %[[MINUS_Z]]
func.func @fast(%x: f32, %y: f32, %z: f32) -> f32 attributes {kybos.fast} {
  %product = arith.mulf %x, %y : f32
  %first = arith.subf %z, %product : f32
  %again = arith.mulf %first, %y : f32
  %second = arith.subf %again, %z : f32
  return %second : f32
}
