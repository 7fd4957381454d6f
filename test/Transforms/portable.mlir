// RUN: kybos-opt %s --kybos-portable | FileCheck %s

// MLIR 22 moves a branch into its loop's body, and gets this one wrong.

// The body is given the square, and never %other.
// CHECK-LABEL: @passed_twice
// CHECK: scf.while
// CHECK: arith.muli
kybos.kernel @passed_twice(%item: i64, %start: i64, %other: i64) -> i64 {
  %last:3 = scf.while (%x = %start) : (i64) -> (i64, i64, i64) {
    %goes = arith.cmpi slt, %x, %item : i64
    %next = scf.if %goes -> i64 {
      %square = arith.muli %x, %x : i64
      scf.yield %square : i64
    } else {
      scf.yield %other : i64
    }
    scf.condition(%goes) %next, %next, %x : i64, i64, i64
  } do {
  ^bb0(%first: i64, %second: i64, %old: i64):
    scf.yield %second : i64
  }
  kybos.return %last#2 : i64
}
