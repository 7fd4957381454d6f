// RUN: %in-any-order

// Each op in the loop would fail, but the loop does not run.
// CHECK: {{^}}[7, 7, 7]
// CHECK-NOT: exit status
kybos.kernel @never(%item: i64, %rng: !kybos.rng, %negative: f32, %none: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %seven = arith.constant 7 : i64
  %total = scf.for %i = %zero to %none step %one iter_args(%sum = %seven) -> i64 : i64 {
    %x, %next = kybos.rng.normal %rng, %negative, %negative : f32
    %element = kybos.permute %item of %none key %one, %one
    %remainder = arith.remsi %item, %none : i64
    %floor = arith.floordivsi %item, %none : i64
    %unsigned = arith.fptoui %negative : f32 to i64
    %drawn = arith.fptosi %x : f32 to i64
    %a = arith.addi %sum, %element : i64
    %b = arith.addi %a, %remainder : i64
    %c = arith.addi %b, %floor : i64
    %d = arith.addi %c, %unsigned : i64
    %e = arith.addi %d, %drawn : i64
    scf.yield %e : i64
  }
  kybos.return %total : i64
}

func.func @main() {
  %n = arith.constant 3 : i64
  %negative = arith.constant -1.0 : f32
  %none = arith.constant 0 : i64
  %generator = kybos.generator.create %n
  %totals = kybos.map @never items %n using %generator
      args(%negative, %none : f32, i64) -> memref<?xi64>
  kybos.print "{}" (%totals : memref<?xi64>)
  return
}
