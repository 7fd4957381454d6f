// RUN: kybos-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @lookup_clamps
// CHECK-NEXT: %[[LAST:.*]] = arith.constant 30
// CHECK-NEXT: kybos.return %[[LAST]]
kybos.kernel @lookup_clamps(%item: i64) -> i32 {
  %index = arith.constant -1 : i64
  %x = kybos.lookup dense<[10, 20, 30]> : tensor<3xi32> [%index] : i32
  kybos.return %x : i32
}

// CHECK-LABEL: @position_counts_from_the_end
// CHECK-NEXT: %[[FOUR:.*]] = arith.constant 4
// CHECK-NEXT: kybos.return %[[FOUR]]
kybos.kernel @position_counts_from_the_end(%item: i64) -> i64 {
  %index = arith.constant -1 : i64
  %extent = arith.constant 5 : i64
  %position, %inRange = kybos.position %index, %extent
  kybos.check %inRange, "a check that holds goes away"
  kybos.return %position : i64
}
