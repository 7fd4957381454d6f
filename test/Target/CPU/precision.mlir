// Only a fast kernel may fuse. With x = 1 + 2^-12, x * x is 1 + 2^-11 + 2^-24,
// whose last term a rounded product loses.

// REQUIRES: avx2
// RUN: kybos run %s 1.000244140625 1.00048828125 | FileCheck %s
// CHECK: exact 0, fast 5.960464477539063e-08

func.func private @residue(%x: f32, %y: f32) -> f32 {
  %square = arith.mulf %x, %x : f32
  %rest = arith.subf %square, %y : f32
  return %rest : f32
}
kybos.kernel @exact(%item: i64, %x: f32, %y: f32) -> f32 {
  %rest = func.call @residue(%x, %y) : (f32, f32) -> f32
  kybos.return %rest : f32
}
kybos.kernel @fast(%item: i64, %x: f32, %y: f32) -> f32 attributes {precision = "fast"} {
  %rest = func.call @residue(%x, %y) : (f32, f32) -> f32
  kybos.return %rest : f32
}

func.func @main(%x: f32, %y: f32) {
  %one = arith.constant 1 : i64
  %exact = kybos.sum @exact items %one args(%x, %y : f32, f32) -> f64
  %fast = kybos.sum @fast items %one args(%x, %y : f32, f32) -> f64
  kybos.print "exact {}, fast {}" (%exact, %fast : f64, f64)
  return
}
