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

// The temporary is written before each read, so neither loop carries it.
// CHECK-LABEL: func.func @temporary_in_nested_loops
// CHECK-COUNT-2: scf.while {{.*}} : (i64, f32) -> (i64, f32) {
kybos.kernel @temporary_in_nested_loops(%item: i64, %x: f32) -> f32 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %first = arith.constant 0 : index
  %total = memref.alloca() : memref<1xf32>
  %temporary = memref.alloca() : memref<1xf32>
  scf.for %i = %zero to %item step %one : i64 {
    scf.for %j = %zero to %i step %one : i64 {
      %old = memref.load %total[%first] : memref<1xf32>
      %sum = arith.addf %old, %x : f32
      memref.store %sum, %temporary[%first] : memref<1xf32>
      %term = memref.load %temporary[%first] : memref<1xf32>
      %new = arith.mulf %term, %x : f32
      memref.store %new, %total[%first] : memref<1xf32>
    }
  }
  %result = memref.load %total[%first] : memref<1xf32>
  kybos.return %result : f32
}
