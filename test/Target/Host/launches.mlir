// RUN: env KYBOS_CPU_DEVICES=2 kybos run %s | FileCheck %s --match-full-lines

kybos.kernel @square(%item: i64) -> (i64, f32) {
  %square = arith.muli %item, %item : i64
  %x = arith.sitofp %item : i64 to f32
  kybos.return %square, %x : i64, f32
}

kybos.kernel @add(%item: i64, %a: memref<?xi64>, %k: i64) {
  %i = arith.index_cast %item : i64 to index
  %old = memref.load %a[%i] : memref<?xi64>
  %new = arith.addi %old, %k : i64
  memref.store %new, %a[%i] : memref<?xi64>
  kybos.return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = arith.constant -1 : index
  %two = arith.constant 2 : i64
  %three = arith.constant 3 : i64

  // CHECK: [4, 9, 16] [2, 3, 4]
  %squares, %items = kybos.map @square items %three from %two -> memref<?xi64>, memref<?xf32>
  kybos.print "{} {}" (%squares, %items : memref<?xi64>, memref<?xf32>)

  // CHECK-NEXT: sums 5 3
  %sum:2 = kybos.sum @square items %three -> i64, f64
  kybos.print "sums {} {}" (%sum#0, %sum#1 : i64, f64)

  // CHECK-NEXT: mean 0.5 +- 0.5
  %mean:4 = kybos.mean @square items %two -> f64, f64, f64, f64
  kybos.print "mean {} +- {}" (%mean#2, %mean#3 : f64, f64)

  // A buffer crosses to another device, and the host's store waits its turn.
  %other = kybos.device.select "native:cpu:1"
  %queue = kybos.queue.create %other
  %copy = kybos.alloc(%three) on %queue : memref<?xi64>
  // CHECK-NEXT: [0, 0, 0]
  kybos.print "{}" (%copy : memref<?xi64>)
  kybos.copy %squares to %copy : memref<?xi64> to memref<?xi64>
  %event = kybos.launch @add on %queue items %two args(%copy, %three : memref<?xi64>, i64)
  memref.store %two, %copy[%c0] : memref<?xi64>
  kybos.wait %event : !kybos.event
  kybos.wait %queue : !kybos.queue
  // CHECK-NEXT: [2, 12, 16] has 3, and ends with 16
  %size = memref.dim %copy, %c0 : memref<?xi64>
  %end = memref.load %copy[%last] : memref<?xi64>
  kybos.print "{} has {}, and ends with {}" (%copy, %size, %end : memref<?xi64>, index, i64)

  // A loop carries a buffer, and drops the one before.
  // CHECK-NEXT: [4, 9]
  %final = scf.for %i = %c0 to %size step %c1 iter_args(%kept = %squares) -> memref<?xi64> {
    %first = arith.index_cast %i : index to i64
    %new:2 = kybos.map @square items %two from %first -> memref<?xi64>, memref<?xf32>
    scf.yield %new#0 : memref<?xi64>
  }
  kybos.print "{}" (%final : memref<?xi64>)
  return
}
