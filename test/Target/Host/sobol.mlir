// RUN: kybos run %s | FileCheck %s --match-full-lines
// RUN: kybos compile %s --target native -o %t.kyb
// RUN: kybos run %t.kyb | FileCheck %s --match-full-lines

kybos.kernel @in_corner(%item: i64, %rng: !kybos.rng) -> i1 {
  %quarter = arith.constant 0.25 : f32
  %x, %next = kybos.rng.uniform %rng : f32
  %y, %last = kybos.rng.uniform %next : f32
  %larger = arith.maximumf %x, %y : f32
  %inside = arith.cmpf olt, %larger, %quarter : f32
  kybos.return %inside : i1
}

// Any scramble of 16 points puts exactly one in a cell of a 4 by 4 grid. So the
// replicates agree, and the error is 0, though the items differ.
// CHECK: 0.0625 +- 0
func.func @main() {
  %seed = arith.constant 7 : i64
  %count = arith.constant 80 : i64
  %sobol = kybos.generator.create %seed engine "sobol" replicates 5
  %mean:2 = kybos.mean @in_corner items %count using %sobol -> f64, f64
  kybos.print "{} +- {}" (%mean#0, %mean#1 : f64, f64)
  return
}
