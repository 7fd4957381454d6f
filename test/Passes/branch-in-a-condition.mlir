// RUN: %in-any-order

// MLIR 22 moves the branch into the loop's body, and gives %v the wrong value.
// From 0, %a is 2 and 6; from 1, it is 4 and 10; from 2, it is 6.
// CHECK: [12, 20, 12]
kybos.kernel @doubles(%item: i64) -> i64 {
  %one = arith.constant 1 : i64
  %five = arith.constant 5 : i64
  %last:2 = scf.while (%a = %item) : (i64) -> (i64, i64) {
    %goes = arith.cmpi slt, %a, %five : i64
    %x = scf.if %goes -> i64 {
      %more = arith.addi %a, %one : i64
      scf.yield %more : i64
    } else {
      scf.yield %a : i64
    }
    scf.condition(%goes) %x, %x : i64, i64
  } do {
  ^body(%u: i64, %v: i64):
    %sum = arith.addi %u, %v : i64
    scf.yield %sum : i64
  }
  %total = arith.addi %last#0, %last#1 : i64
  kybos.return %total : i64
}

func.func @main() {
  %n = arith.constant 3 : i64
  %totals = kybos.map @doubles items %n -> memref<?xi64>
  kybos.print "{}" (%totals : memref<?xi64>)
  return
}
