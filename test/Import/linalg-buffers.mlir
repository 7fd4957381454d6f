// linalg on a host program's buffers, and on a kernel's local arrays.
// RUN: %run-everywhere

memref.global "private" constant @turn : memref<2x2xf32> = dense<[[1.0, 1.0], [1.0, 0.0]]>

// Fibonacci's numbers, from powers of a matrix.
kybos.kernel @fibonacci(%item: i64) -> memref<2xf32> {
  %c0 = index.constant 0
  %c1 = index.constant 1
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %n = index.casts %item : i64 to index
  %turn = memref.get_global @turn : memref<2x2xf32>
  %pair = memref.alloca() : memref<2xf32>
  linalg.fill ins(%one : f32) outs(%pair : memref<2xf32>)
  scf.for %i = %c0 to %n step %c1 {
    %next = memref.alloc() : memref<2xf32>
    linalg.fill ins(%zero : f32) outs(%next : memref<2xf32>)
    linalg.matvec ins(%turn, %pair : memref<2x2xf32>, memref<2xf32>) outs(%next : memref<2xf32>)
    linalg.copy ins(%next : memref<2xf32>) outs(%pair : memref<2xf32>)
    memref.dealloc %next : memref<2xf32>
  }
  kybos.return %pair : memref<2xf32>
}

func.func @main(%size: i64 {kybos.default = 100000 : i64}) {
  %four = arith.constant 4 : i64
  %0 = kybos.map @fibonacci items %four -> memref<?x2xf32>
  // CHECK{LITERAL}: [[1, 1], [2, 1], [3, 2], [5, 3]]
  kybos.print "{}" (%0 : memref<?x2xf32>)

  %a = memref.alloc() : memref<2x2xi32>
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>],
                  iterator_types = ["parallel", "parallel"]} outs(%a : memref<2x2xi32>) {
  ^bb0(%old: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %place = affine.apply affine_map<(i, j) -> (2 * i + j + 1)>(%i, %j)
    %value = arith.index_cast %place : index to i32
    linalg.yield %value : i32
  }
  // An input is read as it was before the op.
  linalg.transpose ins(%a : memref<2x2xi32>) outs(%a : memref<2x2xi32>) permutation = [1, 0]
  // CHECK-NEXT{LITERAL}: [[1, 3], [2, 4]]
  kybos.print "{}" (%a : memref<2x2xi32>)
  linalg.matmul ins(%a, %a : memref<2x2xi32>, memref<2x2xi32>) outs(%a : memref<2x2xi32>)
  // CHECK-NEXT{LITERAL}: [[8, 18], [12, 26]]
  kybos.print "{}" (%a : memref<2x2xi32>)

  // A product of a view and a table, into a view: [[2, 1], [3, 2]] times `turn`.
  %turn = memref.get_global @turn : memref<2x2xf32>
  %middle = memref.subview %0[1, 0] [2, 2] [1, 1]
      : memref<?x2xf32> to memref<2x2xf32, strided<[2, 1], offset: 2>>
  %end = memref.subview %0[2, 0] [2, 2] [1, 1]
      : memref<?x2xf32> to memref<2x2xf32, strided<[2, 1], offset: 4>>
  linalg.matmul ins(%middle, %turn : memref<2x2xf32, strided<[2, 1], offset: 2>>, memref<2x2xf32>)
      outs(%end : memref<2x2xf32, strided<[2, 1], offset: 4>>)
  // CHECK-NEXT{LITERAL}: [[1, 1], [2, 1], [6, 4], [10, 6]]
  kybos.print "{}" (%0 : memref<?x2xf32>)

  // More terms than one launch takes: n times 2 * 2.
  %n = index.casts %size : i64 to index
  %two = arith.constant 2.0 : f32
  %long = memref.alloc(%n) : memref<?xf32>
  %dot = memref.alloc() : memref<f32>
  linalg.fill ins(%two : f32) outs(%long : memref<?xf32>)
  linalg.dot ins(%long, %long : memref<?xf32>, memref<?xf32>) outs(%dot : memref<f32>)
  // CHECK-NEXT: 400000.0
  kybos.print "{:.1f}" (%dot : memref<f32>)

  // Iterations that share an element of the output take turns: the sums of the
  // antidiagonals.
  %sums = memref.alloc() : memref<3xi32>
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i + j)>],
                  iterator_types = ["parallel", "parallel"]}
      ins(%a : memref<2x2xi32>) outs(%sums : memref<3xi32>) {
  ^bb0(%x: i32, %sum: i32):
    %next = arith.addi %sum, %x : i32
    linalg.yield %next : i32
  }
  // CHECK-NEXT: [8, 30, 26]
  kybos.print "{}" (%sums : memref<3xi32>)

  %shares = memref.alloc() : memref<2x2xf32>
  linalg.softmax dimension(1) ins(%turn : memref<2x2xf32>) outs(%shares : memref<2x2xf32>)
  // e / (1 + e) is 0.73106.
  // CHECK-NEXT{LITERAL}: [[0.5000, 0.5000], [0.7311, 0.2689]]
  kybos.print "{:.4f}" (%shares : memref<2x2xf32>)
  return
}
