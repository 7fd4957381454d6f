// RUN: kybos-opt %s --kybos-import-control-flow \
// RUN:   | FileCheck %s --implicit-check-not=' cf.' --implicit-check-not=affine.

// CHECK-LABEL: @k
// CHECK: scf.if
// CHECK: scf.for
// CHECK: memref.store
// CHECK: kybos.check {{.*}} "{{[{][{]}}why{{[}][}]}}"
// CHECK: kybos.return
kybos.kernel @k(%item: i64, %flag: i1, %a: memref<4xi64>) {
  cf.cond_br %flag, ^fill, ^end
^fill:
  affine.for %i = 0 to 4 {
    affine.store %item, %a[%i] : memref<4xi64>
  }
  cf.br ^end
^end:
  cf.assert %flag, "{why}"
  kybos.return
}
