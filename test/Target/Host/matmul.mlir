// RUN: kybos run %s | FileCheck %s --match-full-lines
// RUN: kybos compile %s --target %arch -o %t.kyb
// RUN: kybos run %t.kyb | FileCheck %s --match-full-lines
// RUN: %if vulkan %{ kybos run %s --device vulkan | FileCheck %s --match-full-lines %}
// RUN: %exits 1 kybos run %s 4 | FileCheck %s --check-prefix=MISMATCH

kybos.kernel @count(%item: i64, %matrix: memref<?x?xf32>) {
  %c1 = arith.constant 1 : index
  %i = arith.index_cast %item : i64 to index
  %columns = memref.dim %matrix, %c1 : memref<?x?xf32>
  %row = arith.divui %i, %columns : index
  %column = arith.remui %i, %columns : index
  %value = arith.sitofp %item : i64 to f32
  memref.store %value, %matrix[%row, %column] : memref<?x?xf32>
  kybos.return
}

func.func @main(%depth: i64 {kybos.default = 3 : i64}) {
  %six = arith.constant 6 : i64
  %a = kybos.alloc() : memref<2x3xf32>
  %b = kybos.alloc(%depth) : memref<?x2xf32>
  %c = kybos.alloc() : memref<2x2xf32>
  %0 = kybos.launch @count items %six args(%a : memref<2x3xf32>)
  %1 = kybos.launch @count items %six args(%b : memref<?x2xf32>)

  // MISMATCH: matmul.mlir:[[@LINE+1]]:3: cannot multiply arrays of shapes (2, 3) and (4, 2)
  linalg.matmul ins(%a, %b : memref<2x3xf32>, memref<?x2xf32>) outs(%c : memref<2x2xf32>)
  // CHECK: {{\[}}[10, 13], [28, 40]]
  kybos.print "{}" (%c : memref<2x2xf32>)

  // It adds a times its own transpose, [[5, 14], [14, 50]].
  linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
                                 affine_map<(m, n, k) -> (n, k)>,
                                 affine_map<(m, n, k) -> (m, n)>]
      {kybos.precision = "fast"}
      ins(%a, %a : memref<2x3xf32>, memref<2x3xf32>) outs(%c : memref<2x2xf32>)
  // CHECK-NEXT: {{\[}}[15, 27], [42, 90]]
  kybos.print "{}" (%c : memref<2x2xf32>)

  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %two = arith.constant 2.0 : f64
  %three = arith.constant 3.0 : f64
  %stack = kybos.alloc() : memref<2x1x1xf64>
  memref.store %two, %stack[%c0, %c0, %c0] : memref<2x1x1xf64>
  memref.store %three, %stack[%c1, %c0, %c0] : memref<2x1x1xf64>
  linalg.batch_matmul ins(%stack, %stack : memref<2x1x1xf64>, memref<2x1x1xf64>)
      outs(%stack : memref<2x1x1xf64>)
  // CHECK-NEXT: {{\[\[}}[6]], {{\[}}[12]]]
  kybos.print "{}" (%stack : memref<2x1x1xf64>)
  return
}
