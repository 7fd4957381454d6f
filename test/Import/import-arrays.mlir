// RUN: kybos-opt %s --kybos-import-arrays \
// RUN:   | FileCheck %s --implicit-check-not=subview --implicit-check-not=dealloc

// CHECK-LABEL: @k
// CHECK: kybos.position
// CHECK: kybos.check {{.*}} of a view
// CHECK: memref.load %arg1
kybos.kernel @k(%item: i64, %a: memref<8xf32>) -> f32 {
  %i = arith.index_cast %item : i64 to index
  %view = memref.subview %a[1] [3] [2] : memref<8xf32> to memref<3xf32, strided<[2], offset: 1>>
  %x = memref.load %view[%i] : memref<3xf32, strided<[2], offset: 1>>
  kybos.return %x : f32
}

// CHECK-LABEL: @main
// CHECK-COUNT-2: kybos.alloc
// CHECK: kybos.copy
func.func @main() {
  %a = memref.alloc() : memref<8xf32>
  %b = memref.alloca() : memref<8xf32>
  memref.copy %a, %b : memref<8xf32> to memref<8xf32>
  memref.dealloc %a : memref<8xf32>
  return
}
