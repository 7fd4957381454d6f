// Parallel loops, in a host program and in a kernel.
// RUN: %run-everywhere

// The sum of i * j for i below the item and j below 3.
kybos.kernel @inside(%item: i64) -> i64 {
  %c0 = index.constant 0
  %c1 = index.constant 1
  %c3 = index.constant 3
  %n = index.casts %item : i64 to index
  %factors = memref.alloca() : memref<3xindex>
  scf.forall (%j) in (3) {
    memref.store %j, %factors[%j] : memref<3xindex>
  }
  %sum = scf.parallel (%i, %j) = (%c0, %c0) to (%n, %c3) step (%c1, %c1) init (%c0) -> index {
    %factor = memref.load %factors[%j] : memref<3xindex>
    %term = index.mul %i, %factor
    scf.reduce(%term : index) {
    ^bb0(%a: index, %b: index):
      %c = index.add %a, %b
      scf.reduce.return %c : index
    }
  }
  %result = index.casts %sum : index to i64
  kybos.return %result : i64
}

func.func @main(%size: i64 {kybos.default = 100000 : i64}) {
  %c0 = index.constant 0
  %c1 = index.constant 1
  %c2 = index.constant 2
  %c5 = index.constant 5
  %five = arith.constant 5 : i64
  %0 = kybos.map @inside items %five -> memref<?xi64>
  // CHECK: [0, 0, 3, 9, 18]
  kybos.print "{}" (%0 : memref<?xi64>)

  // a[i, j] = 5 i + j, for odd j.
  %a = memref.alloc(%c2) : memref<?x5xi16>
  scf.parallel (%i, %j) = (%c0, %c1) to (%c2, %c5) step (%c1, %c2) {
    %start = index.mul %i, %c5
    %place = index.add %start, %j
    %value = index.casts %place : index to i16
    memref.store %value, %a[%i, %j] : memref<?x5xi16>
  }
  // CHECK-NEXT{LITERAL}: [[0, 1, 0, 3, 0], [0, 6, 0, 8, 0]]
  kybos.print "{}" (%a : memref<?x5xi16>)

  // How many numbers below the size leave each remainder of 3.
  %n = index.casts %size : i64 to index
  %counts = memref.alloca() : memref<3xi32>
  scf.forall (%i) in (%n) {
    %c3 = index.constant 3
    %one = arith.constant 1 : i32
    %bin = index.remu %i, %c3
    %old = memref.atomic_rmw addi %one, %counts[%bin] : (i32, memref<3xi32>) -> i32
  }
  // CHECK-NEXT: [33334, 33333, 33333]
  kybos.print "{}" (%counts : memref<3xi32>)

  // 5 + n (n - 1) / 2, and the last index: terms never change places.
  %sum, %last = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%five, %c0) -> (i64, index) {
    %term = index.casts %i : index to i64
    scf.reduce(%term, %i : i64, index) {
    ^bb0(%x: i64, %y: i64):
      %z = arith.addi %x, %y : i64
      scf.reduce.return %z : i64
    }, {
    ^bb0(%x: index, %y: index):
      scf.reduce.return %y : index
    }
  }
  // CHECK-NEXT: 4999950005 99999
  kybos.print "{} {}" (%sum, %last : i64, index)

  %none = scf.parallel (%i) = (%n) to (%c0) step (%c1) init (%five) -> i64 {
    scf.reduce(%size : i64) {
    ^bb0(%x: i64, %y: i64):
      scf.reduce.return %y : i64
    }
  }
  // CHECK-NEXT: 5
  kybos.print "{}" (%none : i64)

  // What tiling emits: each iteration squares two elements of a tensor.
  %t = arith.constant dense<[1.0, 2.0, 3.0, 4.0, 5.0]> : tensor<5xf32>
  %empty = tensor.empty() : tensor<5xf32>
  %squares = scf.forall (%i) = (0) to (5) step (2) shared_outs(%out = %empty) -> tensor<5xf32> {
    %count = affine.min affine_map<(d) -> (5 - d, 2)>(%i)
    %in = tensor.extract_slice %t[%i] [%count] [1] : tensor<5xf32> to tensor<?xf32>
    %part = tensor.extract_slice %out[%i] [%count] [1] : tensor<5xf32> to tensor<?xf32>
    %tile = linalg.square ins(%in : tensor<?xf32>) outs(%part : tensor<?xf32>) -> tensor<?xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %out[%i] [%count] [1] : tensor<?xf32> into tensor<5xf32>
    }
  }
  %shown = bufferization.to_buffer %squares : tensor<5xf32> to memref<5xf32>
  // CHECK-NEXT: [1, 4, 9, 16, 25]
  kybos.print "{}" (%shown : memref<5xf32>)
  return
}
