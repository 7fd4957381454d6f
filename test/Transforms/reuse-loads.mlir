// RUN: kybos-opt %s --kybos-flatten-kernels | FileCheck %s

// CHECK-LABEL: @twice
// CHECK: %[[X:.*]] = memref.load
// CHECK-NOT: memref.load
// CHECK: arith.addf %[[X]], %[[X]]
kybos.kernel @twice(%item: i64, %x: memref<?xf64>, %ok: i1) -> f64 {
  %first = arith.index_cast %item : i64 to index
  %a = memref.load %x[%first] : memref<?xf64>
  kybos.check %ok, "not so"
  %second = arith.index_cast %item : i64 to index
  %b = memref.load %x[%second] : memref<?xf64>
  %sum = arith.addf %a, %b : f64
  kybos.return %sum : f64
}

// The two arrays may be one.
// CHECK-LABEL: @stored_between
// CHECK: memref.load
// CHECK: memref.store
// CHECK: memref.load
kybos.kernel @stored_between(%item: i64, %x: memref<?xf64>, %y: memref<?xf64>,
                             %stores: i1) -> f64 {
  %index = arith.index_cast %item : i64 to index
  %a = memref.load %x[%index] : memref<?xf64>
  scf.if %stores {
    %twice = arith.addf %a, %a : f64
    memref.store %twice, %y[%index] : memref<?xf64>
  }
  %b = memref.load %x[%index] : memref<?xf64>
  kybos.return %b : f64
}
