// Each failure names its line, and ends the program with what it had printed.

// DEFINE: %{fails} = %exits 1 env KYBOS_VISIBLE_DEVICES=native kybos run %s
// DEFINE: %{check} = FileCheck %s --implicit-check-not={{^}}done --check-prefixes
// RUN: %{fails} 0 | %{check}=ALL,INDEX
// RUN: %{fails} 1 | %{check}=ALL,DEVICE
// RUN: %{fails} 2 | %{check}=ALL,SIZE
// RUN: %{fails} 3 | %{check}=ALL,HOST
// RUN: %{fails} 4 | %{check}=ALL,SUM
// RUN: %{fails} 5 | %{check}=ALL,FILL
// RUN: %{fails} 6 | %{check}=ALL,CHECK

kybos.kernel @read(%item: i64, %prices: memref<?xi64>) -> i64 {
  %i = arith.index_cast %item : i64 to index
  // ALL: {{^}}started
  // INDEX-NEXT: failures.mlir:[[@LINE+3]]:8: index 2 is out of range for axis 0 of `prices` (size 2), in item 2
  // INDEX-NEXT: %x = memref.load %prices
  // INDEX-NEXT: ^
  %x = memref.load %prices[%i] : memref<?xi64>
  %huge = arith.constant 0x7000000000000000 : i64
  %y = arith.addi %x, %huge : i64
  kybos.return %y : i64
}

func.func private @is(%case: i64, %wanted: i64) -> i1 {
  %same = arith.cmpi eq, %case, %wanted : i64
  return %same : i1
}

func.func @main(%case: i64) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %c3 = arith.constant 3 : i64
  %c4 = arith.constant 4 : i64
  %c5 = arith.constant 5 : i64
  %pair = kybos.alloc(%c2) : memref<?xi64>
  kybos.print "started"

  %0 = func.call @is(%case, %c0) : (i64, i64) -> i1
  scf.if %0 {
    %device = kybos.device.select "cpu"
    // Nothing reads the result, so the end of the scope raises the failure.
    kybos.context %device : !kybos.device {
      %unread = kybos.map @read items %c5 args(%pair : memref<?xi64>) -> memref<?xi64>
    }
  }
  %1 = func.call @is(%case, %c1) : (i64, i64) -> i1
  scf.if %1 {
    // DEVICE-NEXT: failures.mlir:[[@LINE+1]]:{{.*}} no device matches 'gpu'
    %device = kybos.device.select "gpu"
  }
  %2 = func.call @is(%case, %c2) : (i64, i64) -> i1
  scf.if %2 {
    %negative = arith.subi %c0, %case : i64
    // SIZE-NEXT: failures.mlir:[[@LINE+1]]:{{.*}}-2
    %buffer = kybos.alloc(%negative) : memref<?xf32>
  }
  %3 = func.call @is(%case, %c3) : (i64, i64) -> i1
  scf.if %3 {
    %i = arith.index_cast %case : i64 to index
    // HOST-NEXT: failures.mlir:[[@LINE+1]]:{{.*}} index 3 is out of range
    %x = memref.load %pair[%i] : memref<?xi64>
    kybos.print "{}" (%x : i64)
  }
  %4 = func.call @is(%case, %c4) : (i64, i64) -> i1
  scf.if %4 {
    // SUM-NEXT: failures.mlir:[[@LINE+1]]:{{.*}} the sum, 16140901064495857664, does not fit in an i64
    %sum = kybos.sum @read items %c2 args(%pair : memref<?xi64>) -> i64
  }
  %5 = func.call @is(%case, %c5) : (i64, i64) -> i1
  scf.if %5 {
    // FILL-NEXT: failures.mlir:[[@LINE+1]]:{{.*}} integers: `low` (5) must be below `high` (2)
    kybos.fill %pair with "integers"(%case, %c2 : i64, i64) : memref<?xi64>
  }
  %isKnown = arith.cmpi sle, %case, %c5 : i64
  // CHECK-NEXT: failures.mlir:[[@LINE+1]]:3: there is no case 6
  kybos.check %isKnown, "there is no case {}" (%case)
  kybos.print "done"
  return
}
