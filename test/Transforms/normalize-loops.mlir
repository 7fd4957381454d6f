// RUN: kybos-opt %s --kybos-normalize-loops | FileCheck %s --implicit-check-not=scf.for

// CHECK-LABEL: @short
// CHECK-NOT: scf.while
// CHECK-COUNT-3: arith.muli
// CHECK-NOT: arith.muli
kybos.kernel @short(%item: i64) -> i64 {
  %one = arith.constant 1 : i64
  %four = arith.constant 4 : i64
  %product = scf.for %i = %one to %four step %one iter_args(%x = %item) -> i64 : i64 {
    %next = arith.muli %x, %i : i64
    scf.yield %next : i64
  }
  kybos.return %product : i64
}

// CHECK-LABEL: @stepped
// CHECK: kybos.check {{.*}}"a loop's step must be positive, but it is {}" (%arg1)
// CHECK: scf.while
// CHECK: arith.minui %arg1
kybos.kernel @stepped(%item: i64, %step: i64, %end: i64) {
  scf.for %i = %item to %end step %step : i64 {
  }
  kybos.return
}

// CHECK-LABEL: @computed_bound
// CHECK-NOT: scf.while
// CHECK-COUNT-2: arith.mulf
// CHECK-NOT: arith.mulf
func.func @computed_bound(%x: f32) -> f32 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %three = arith.constant 3 : i64
  %five = arith.constant 5 : i64
  %shorter = arith.minsi %five, %three : i64
  %end = arith.subi %shorter, %one : i64
  %power = scf.for %i = %zero to %end step %one iter_args(%y = %x) -> f32 : i64 {
    %square = arith.mulf %y, %y : f32
    scf.yield %square : f32
  }
  return %power : f32
}
