// What fails a program as it runs. The argument chooses the fault.

// RUN: %exits 1 kybos run %s 0 | FileCheck %s --check-prefix=INDEX
// RUN: %exits 1 kybos run %s 1 | FileCheck %s --check-prefix=OUTSIDE
// RUN: %exits 1 kybos run %s 2 | FileCheck %s --check-prefix=SHAPE
// RUN: %exits 1 kybos run %s 3 | FileCheck %s --check-prefix=SIZES
// RUN: %exits 1 kybos run %s 4 | FileCheck %s --check-prefix=STEP
// RUN: %exits 1 kybos run %s 5 | FileCheck %s --check-prefix=ASSERT
// RUN: %exits 1 kybos run %s 6 | FileCheck %s --check-prefix=COPY

kybos.kernel @window(%item: i64, %a: memref<?xf32>, %start: i64) -> f32 {
  %i = index.casts %item : i64 to index
  %offset = index.casts %start : i64 to index
  // OUTSIDE: failures.mlir:[[@LINE+1]]:{{.*}} a view of `a` reaches index 8 on axis 0 of its source (size 8)
  %view = memref.subview %a[%offset] [3] [1] : memref<?xf32> to memref<3xf32, strided<[1], offset: ?>>
  // The array has that element, but the view does not.
  // INDEX: failures.mlir:[[@LINE+1]]:{{.*}} index 3 is out of range for axis 0 of a view of `a` (size 3)
  %x = memref.load %view[%i] : memref<3xf32, strided<[1], offset: ?>>
  kybos.return %x : f32
}

func.func @main(%fault: i64) {
  %c0 = index.constant 0
  %c8 = index.constant 8
  %four = arith.constant 4 : i64
  %six = arith.constant 6 : i64
  %n = index.casts %fault : i64 to index
  %a = memref.alloc(%c8) : memref<?xf32>
  %b = memref.alloc(%n) : memref<?xf32>
  scf.index_switch %n
  case 0 {
    %sum = kybos.sum @window items %four args(%a, %four : memref<?xf32>, i64) -> f64
    scf.yield
  }
  case 1 {
    %sum = kybos.sum @window items %four args(%a, %six : memref<?xf32>, i64) -> f64
    scf.yield
  }
  case 2 {
    // SHAPE: failures.mlir:[[@LINE+1]]:{{.*}} cannot view 8 elements as 6
    %view = memref.expand_shape %a [[0, 1]] output_shape [%n, 3] : memref<?xf32> into memref<?x3xf32>
    scf.yield
  }
  case 3 {
    // SIZES: failures.mlir:[[@LINE+1]]:{{.*}} axis 0 of operand 1 has size 3, but the operands before it need 8
    linalg.add ins(%a, %b : memref<?xf32>, memref<?xf32>) outs(%a : memref<?xf32>)
    scf.yield
  }
  case 4 {
    %step = index.sub %c0, %n
    // STEP: failures.mlir:[[@LINE+1]]:{{.*}} a loop's step must be positive, but it is -4
    scf.parallel (%i) = (%c0) to (%c8) step (%step) {
    }
    scf.yield
  }
  case 5 {
    scf.forall (%i) in (8) {
      %isSmall = index.cmp ult(%i, %n)
      // ASSERT: failures.mlir:[[@LINE+1]]:{{.*}} not in {0, ..., 4}{{.*}}item 5
      cf.assert %isSmall, "not in {0, ..., 4}"
    }
    scf.yield
  }
  default {
    %view = memref.subview %a[0] [%n] [1] : memref<?xf32> to memref<?xf32, strided<[1]>>
    // COPY: failures.mlir:[[@LINE+1]]:{{.*}} cannot copy 6 elements to 8 on axis 0
    memref.copy %view, %a : memref<?xf32, strided<[1]>> to memref<?xf32>
  }
  return
}
