// A host program launches a gradient by its name: from the source, from prepared
// text, and from an artifact.
// RUN: kybos run %s | FileCheck %s
// RUN: kybos-opt %s --kybos-prepare -o %t.mlir && kybos run %t.mlir | FileCheck %s
// RUN: kybos compile %s -o %t.kyb && kybos run %t.kyb | FileCheck %s

func.func private @times(%a: f64, %b: f64) -> f64 {
  %product = arith.mulf %a, %b : f64
  return %product : f64
}

// y x^item, with the power in a local array.
kybos.kernel @power(%item: i64, %x: f64, %y: f64) -> f64 {
  %one = arith.constant 1 : i64
  %zero = arith.constant 0 : i64
  %unit = arith.constant 1.0 : f64
  %cell = memref.alloca() : memref<f64>
  memref.store %unit, %cell[] : memref<f64>
  %done:2 = scf.while (%left = %item, %carried = %y) : (i64, f64) -> (f64, i64) {
    %goesOn = arith.cmpi sgt, %left, %zero : i64
    scf.condition(%goesOn) %carried, %left : f64, i64
  } do {
  ^bb0(%kept: f64, %count: i64):
    %old = memref.load %cell[] : memref<f64>
    %new = func.call @times(%old, %x) : (f64, f64) -> f64
    memref.store %new, %cell[] : memref<f64>
    %fewer = arith.subi %count, %one : i64
    scf.yield %fewer, %kept : i64, f64
  }
  %power = memref.load %cell[] : memref<f64>
  %result = arith.mulf %done#0, %power : f64
  kybos.return %result : f64
}
kybos.gradient @slopes of @power wrt [0, 1]

// 3 (1 + 2 + 4 + 8), 3 (0 + 1 + 4 + 12), and 1 + 2 + 4 + 8.
// CHECK: 45 51 15
func.func @main() {
  %count = arith.constant 4 : i64
  %x = arith.constant 2.0 : f64
  %y = arith.constant 3.0 : f64
  %sums:3 = kybos.sum @slopes items %count args(%x, %y : f64, f64) -> f64, f64, f64
  kybos.print "{} {} {}" (%sums#0, %sums#1, %sums#2 : f64, f64, f64)
  return
}
