// RUN: kybos-opt %s --kybos-portable | FileCheck %s

// The branch changes one element, and the loop carries only that one.
// CHECK-LABEL: func.func @constant_indices
// CHECK-NOT: memref.alloca
// CHECK: scf.while {{.*}} : (i64, f32) ->
// CHECK-NOT: memref.load
// CHECK: return
kybos.kernel @constant_indices(%item: i64, %x: f32) -> f32 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %first = arith.constant 0 : index
  %second = arith.constant 1 : index
  %pair = memref.alloca() : memref<2xf32>
  memref.store %x, %pair[%first] : memref<2xf32>
  scf.for %i = %zero to %item step %one : i64 {
    %term = memref.load %pair[%first] : memref<2xf32>
    %total = memref.load %pair[%second] : memref<2xf32>
    %isSmall = arith.cmpf olt, %total, %term : f32
    scf.if %isSmall {
      %sum = arith.addf %total, %term : f32
      memref.store %sum, %pair[%second] : memref<2xf32>
    }
  }
  %result = memref.load %pair[%second] : memref<2xf32>
  kybos.return %result : f32
}

// CHECK-LABEL: func.func @index_from_the_item
// CHECK: memref.alloca
kybos.kernel @index_from_the_item(%item: i64, %x: f32) -> f32 {
  %first = arith.constant 0 : index
  %i = arith.index_cast %item : i64 to index
  %pair = memref.alloca() : memref<2xf32>
  memref.store %x, %pair[%i] : memref<2xf32>
  %result = memref.load %pair[%first] : memref<2xf32>
  kybos.return %result : f32
}
