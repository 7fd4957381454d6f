// RUN: kybos-opt %s --split-input-file --kybos-outline-matmuls --kybos-portable \
// RUN:   --kybos-add-tiles-entry | FileCheck %s

// Blocks of both factors go to shared memory, and each term is one product and
// one addition for each of a work item's 16 elements.
// CHECK-LABEL: func @kybos_tiles(
// CHECK-COUNT-2: memref.alloca() : memref<1024xf64, 3>
// CHECK: scf.while
// CHECK: call @kybos_barrier()
// CHECK: scf.while
// CHECK-COUNT-16: arith.addf
// CHECK-NOT: arith.addf
// CHECK: call @kybos_barrier()
kybos.declare_matmul : f64

// -----

// CHECK-LABEL: func @other(
// CHECK-NOT: kybos_tiles
kybos.kernel @other(%item: i64) -> i64 {
  kybos.return %item : i64
}
