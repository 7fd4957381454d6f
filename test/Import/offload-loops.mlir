// RUN: kybos-opt %s --kybos-offload-loops | FileCheck %s

// CHECK-LABEL: @main
// CHECK: kybos.launch @scf.forall.1 items %{{.*}} args(%arg0, %{{.*}} : f32, memref<4x2xf32>)
// CHECK: kybos.kernel @scf.forall.1({{.*}}) attributes {precision = "fast"}
// CHECK: scf.for
// CHECK: memref.store
func.func @main(%x: f32) {
  %a = kybos.alloc() : memref<4x2xf32>
  scf.forall (%i) in (4) {
    scf.forall (%j) in (2) {
      memref.store %x, %a[%i, %j] : memref<4x2xf32>
    }
  } {kybos.precision = "fast"}
  return
}
