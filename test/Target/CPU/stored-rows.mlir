// RUN: kybos-opt %s --split-input-file --kybos-vectorize=width=8 | FileCheck %s

// One loop over the lanes stores a row of five, as four elements and one.
// CHECK-LABEL: @row
// CHECK: llvm.store {{.*}} : vector<32xf64>
// CHECK: llvm.intr.cttz
// CHECK: llvm.store {{.*}} : vector<4xf64>
// CHECK: llvm.store {{.*}} : vector<1xf64>
// CHECK-NOT: llvm.intr.cttz
func.func @row(%item: i64, %out: memref<?xf64>) attributes {kybos.entry} {
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %c3 = arith.constant 3 : i64
  %c4 = arith.constant 4 : i64
  %c5 = arith.constant 5 : i64
  %x = arith.sitofp %item : i64 to f64
  %n0 = arith.muli %item, %c5 : i64
  %at0 = arith.index_cast %n0 : i64 to index
  memref.store %x, %out[%at0] : memref<?xf64>
  %n1 = arith.addi %n0, %c1 : i64
  %at1 = arith.index_cast %n1 : i64 to index
  memref.store %x, %out[%at1] : memref<?xf64>
  %n2 = arith.addi %n0, %c2 : i64
  %at2 = arith.index_cast %n2 : i64 to index
  memref.store %x, %out[%at2] : memref<?xf64>
  %n3 = arith.addi %n0, %c3 : i64
  %at3 = arith.index_cast %n3 : i64 to index
  memref.store %x, %out[%at3] : memref<?xf64>
  %n4 = arith.addi %n0, %c4 : i64
  %at4 = arith.index_cast %n4 : i64 to index
  memref.store %x, %out[%at4] : memref<?xf64>
  return
}

// -----

// A store is not put off past a load, which may read it.
// CHECK-LABEL: @interrupted
// CHECK-NOT: vector<2xf64>
func.func @interrupted(%item: i64, %out: memref<?xf64>) attributes {kybos.entry} {
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %x = arith.sitofp %item : i64 to f64
  %n0 = arith.muli %item, %c2 : i64
  %at0 = arith.index_cast %n0 : i64 to index
  memref.store %x, %out[%at0] : memref<?xf64>
  %y = memref.load %out[%at0] : memref<?xf64>
  %n1 = arith.addi %n0, %c1 : i64
  %at1 = arith.index_cast %n1 : i64 to index
  memref.store %y, %out[%at1] : memref<?xf64>
  return
}
