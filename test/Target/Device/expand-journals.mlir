// RUN: kybos-opt %s --kybos-expand-journals | FileCheck %s

// An entry that does not fit stores only the mark of an overflow.
// CHECK-LABEL: func @write(
// CHECK: %[[PLACE:.*]] = memref.atomic_rmw addi %c1_i32, %arg1
// CHECK: %[[ENTRY:.*]] = arith.extui %[[PLACE]]
// CHECK: %[[FITS:.*]] = arith.cmpi ult, %[[ENTRY]], %arg2
// CHECK: scf.if %[[FITS]]
// CHECK-COUNT-4: memref.store
// CHECK: } else {
// CHECK: memref.store %c1_i32
// CHECK-NOT: memref.store
func.func @write(%word: i64, %journal: memref<?xi32>, %capacity: i64) {
  kybos.journal.write %word, %word to %journal capacity %capacity : memref<?xi32>
  return
}

// CHECK-LABEL: func @add(
// CHECK-COUNT-6: memref.atomic_rmw addi %{{.*}}, %arg2[{{.*}}] : (i32,
// CHECK: memref.atomic_rmw addi %{{.*}}, %arg1[{{.*}}] : (i32,
// CHECK-COUNT-7: memref.store %{{.*}}, %arg1
// CHECK-NOT: kybos.journal
func.func @add(%n: i64, %journal: memref<?xi32>, %window: memref<?xi32>) {
  kybos.journal.add %n, %n to %n band %n of %journal capacity %n
      window %window from %n count %n : memref<?xi32>
  return
}
