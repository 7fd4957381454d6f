// RUN: kybos-opt %s --kybos-widen-index --kybos-flatten-kernels | FileCheck %s

// The item, the stream's two slots, the array's six and the result's two.
// CHECK-LABEL: func.func @k(%arg0: i64, %arg1: i64, %arg2: i64, %arg3: memref<?xi8>,
// CHECK-SAME: %arg8: i64, %arg9: memref<?xi8>, %arg10: i64) attributes {kybos.entry
// CHECK: %[[STREAM:.*]] = arith.addi %arg2, %arg0
// CHECK: kybos.rng.create %arg1, %[[STREAM]]
// Each axis has its own check.
// CHECK: kybos.check {{.*}}axis 0 of `grid`
// CHECK: kybos.check {{.*}}axis 1 of `grid`
// CHECK: memref.load %arg3
// CHECK: memref.store %{{.*}}, %arg9
kybos.kernel @k(%item: i64, %rng: !kybos.rng, %grid: memref<?x4xi1> loc("grid")) -> i1 {
  %i = arith.index_cast %item : i64 to index
  %flag = memref.load %grid[%i, %i] : memref<?x4xi1>
  kybos.return %flag : i1
}
