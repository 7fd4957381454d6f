// RUN: kybos-opt %s --kybos-portable --kybos-vectorize=width=16 | FileCheck %s

// Eight columns wait on the stack, and each lane's eight go out in one store.
// CHECK-LABEL: func.func @paths
// CHECK: llvm.alloca {{.*}} !llvm.array<128 x f64>
// CHECK-COUNT-4: llvm.store {{.*}} : vector<8xf64>
kybos.kernel @paths(%item: i64, %out: memref<?x?xf64>, %x: f64) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %i = arith.index_cast %item : i64 to index
  %n = memref.dim %out, %one : memref<?x?xf64>
  scf.for %t = %zero to %n step %one {
    memref.store %x, %out[%i, %t] : memref<?x?xf64>
  }
  kybos.return
}
