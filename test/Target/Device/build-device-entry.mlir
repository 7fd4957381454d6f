// RUN: kybos-opt %s --split-input-file --kybos-build-device-entry | FileCheck %s
// RUN: kybos-opt %s --split-input-file --kybos-build-device-entry=guard-loops \
// RUN:   | FileCheck %s --check-prefix=GUARD

// A kernel that cannot fail keeps no failure, and a scalar arrives as its bits.
// CHECK-LABEL: func @kybos_kernel(
// CHECK-SAME: %[[W:[^:]*]]: i32, %{{[^:]*}}: memref<?xi32>, %{{[^:]*}}: memref<?xi32>,
// CHECK-SAME: %[[FIRST:[^:]*]]: i64, %[[COUNT:[^:]*]]: i64, %[[SLOT:[^:]*]]: i64,
// CHECK-NOT: alloca
// It runs no item if an earlier turn has failed.
// CHECK: %[[ITEMS:.*]] = arith.trunci %[[COUNT]]
// CHECK: memref.load
// CHECK: %[[END:.*]] = arith.select {{.*}}, %[[ITEMS]]
// CHECK: %[[WIDE:.*]] = arith.extui %[[W]]
// CHECK: %[[ITEM:.*]] = arith.addi %[[FIRST]], %[[WIDE]]
// CHECK: %[[BITS:.*]] = arith.trunci %[[SLOT]]
// CHECK: %[[X:.*]] = arith.bitcast %[[BITS]]
// CHECK: %[[RUNS:.*]] = arith.cmpi ult, %[[W]], %[[END]]
// CHECK: scf.if %[[RUNS]]
// CHECK-NEXT: index_cast %[[ITEM]]
// CHECK-NEXT: memref.store %[[X]]
// CHECK-NOT: atomic
// GUARD-LABEL: func @kybos_kernel(
// GUARD-NOT: scf.while
func.func @fill(%item: i64, %x: f32, %out: memref<?xf32>) attributes {kybos.entry} {
  %i = arith.index_cast %item : i64 to index
  memref.store %x, %out[%i] : memref<?xf32>
  return
}

// -----

// Only what may follow a check depends on it, which in a loop is everything.
// CHECK-LABEL: func @kybos_kernel(
// CHECK: %[[SITE:.*]] = memref.alloca() : memref<1xi32>
// CHECK: scf.if
// CHECK-NOT: scf.if
// CHECK: memref.store {{.*}} memref<?xi64>
// CHECK: scf.while
// CHECK: memref.load %[[SITE]]
// CHECK: scf.condition
// CHECK: memref.load %[[SITE]]
// CHECK: scf.if
// CHECK-NEXT: memref.store {{.*}} memref<?xi64>
// CHECK-NOT: kybos.check
// A site has four bytes, the turn one word, and one detail eight bytes.
// CHECK-COUNT-13: atomic_rmw maxu
// CHECK-NOT: atomic_rmw
// GUARD-LABEL: func @kybos_kernel(
// GUARD-COUNT-2: scf.while
// GUARD: arith.constant -1 : i32
func.func @walk(%item: i64, %out: memref<?xi64>) attributes {kybos.entry} {
  %one = arith.constant 1 : i64
  %i = arith.index_cast %item : i64 to index
  memref.store %one, %out[%i] : memref<?xi64>
  %end = scf.while (%n = %one) : (i64) -> i64 {
    %more = arith.cmpi slt, %n, %item : i64
    scf.condition(%more) %n : i64
  } do {
  ^bb0(%n: i64):
    memref.store %n, %out[%i] : memref<?xi64>
    %next = arith.addi %n, %one : i64
    %fine = arith.cmpi ne, %next, %item : i64
    kybos.check %fine, "reached {}" (%next)
    scf.yield %next : i64
  }
  return
}
