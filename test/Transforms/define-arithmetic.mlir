// RUN: kybos-opt %s --kybos-define-arithmetic | FileCheck %s

// CHECK-LABEL: @division
// CHECK: kybos.check %[[NONZERO:.*]], "integer division by zero" kind division
// CHECK: %[[SAFE:.*]] = arith.select %[[NONZERO]], %arg1
// CHECK: arith.divui %arg0, %[[SAFE]]
kybos.kernel @division(%item: i64, %divisor: i64) -> i64 {
  %quotient = arith.divui %item, %divisor : i64
  kybos.return %quotient : i64
}

// CHECK-LABEL: @shift
// CHECK: %[[AMOUNT:.*]] = arith.minui %arg1, %c63
// CHECK: arith.shrsi %arg0, %[[AMOUNT]]
kybos.kernel @shift(%item: i64, %amount: i64) -> i64 {
  %shifted = arith.shrsi %item, %amount : i64
  kybos.return %shifted : i64
}

// CHECK-LABEL: @cast
// CHECK: kybos.check %[[FITS:.*]], "cannot convert NaN or an out-of-range float to u8" kind value
// CHECK: %[[SAFE:.*]] = arith.select %[[FITS]], %arg1
// CHECK: arith.fptoui %[[SAFE]]
kybos.kernel @cast(%item: i64, %x: f32) -> i8 {
  %byte = arith.fptoui %x : f32 to i8
  kybos.return %byte : i8
}

// CHECK-LABEL: @wraps
// CHECK-NEXT: arith.addi %arg0, %arg0 : i64
kybos.kernel @wraps(%item: i64) -> i64 {
  %twice = arith.addi %item, %item overflow<nsw> : i64
  kybos.return %twice : i64
}
