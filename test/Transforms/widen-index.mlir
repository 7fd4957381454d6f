// RUN: kybos-opt %s --kybos-widen-index | FileCheck %s

// CHECK-LABEL: @k
// CHECK: %[[SQUARE:.*]] = arith.muli {{.*}} : i64
// CHECK: %[[INDEX:.*]] = arith.index_cast %[[SQUARE]] : i64 to index
// CHECK: memref.load %arg1[%[[INDEX]]]
kybos.kernel @k(%item: i64, %a: memref<?xf32>) -> f32 {
  %i = arith.index_cast %item : i64 to index
  %square = arith.muli %i, %i : index
  %x = memref.load %a[%square] : memref<?xf32>
  kybos.return %x : f32
}
