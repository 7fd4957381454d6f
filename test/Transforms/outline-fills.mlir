// RUN: kybos-opt %s --kybos-outline-fills | FileCheck %s --implicit-check-not=declare_fill

func.func @main(%x: f32) {
  %out = kybos.alloc() : memref<8xf32>
  kybos.fill %out with "normal"(%x, %x : f32, f32) : memref<8xf32>
  kybos.fill %out with "normal"(%x, %x : f32, f32) : memref<8xf32>
  return
}
kybos.declare_fill "exponential" : (memref<?xf64>) -> f64

// Two fills share a kernel, whose item stores a block's four samples.
// CHECK: kybos.kernel @fill.normal.f32.f32.f32(
// CHECK: kybos.store_run {{.*}} : f32, f32, f32, f32 into
// CHECK-NOT: @fill.normal

// A sample with a parameter of its own is an item.
// CHECK: kybos.kernel @fill.exponential.f64.f64_array(
// CHECK: memref.load
// CHECK: kybos.store_run {{.*}} : f64 into
