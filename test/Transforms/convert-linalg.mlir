// RUN: kybos-opt %s --kybos-convert-linalg --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func @maps
func.func @maps(%a: memref<8x3x2xf32>, %b: memref<3x4xf32>, %c: memref<8x2x4xf32>) {
  // CHECK-NEXT: kybos.matmul fast %arg0 transposed, %arg1 into %arg2
  linalg.batch_matmul indexing_maps = [affine_map<(i, m, n, k) -> (i, k, m)>,
                                       affine_map<(i, m, n, k) -> (k, n)>,
                                       affine_map<(i, m, n, k) -> (i, m, n)>]
      {kybos.precision = "fast"}
      ins(%a, %b : memref<8x3x2xf32>, memref<3x4xf32>) outs(%c : memref<8x2x4xf32>)
  return
}

// -----

// CHECK-LABEL: func @broadcast
func.func @broadcast(%v: memref<2xf32>, %a: memref<2x2xf32>) {
  // CHECK: scf.for
  // CHECK: kybos.origin = "linalg.matmul"
  linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k)>,
                                 affine_map<(m, n, k) -> (k, n)>,
                                 affine_map<(m, n, k) -> (m, n)>]
      ins(%v, %a : memref<2xf32>, memref<2x2xf32>) outs(%a : memref<2x2xf32>)
  return
}

// -----

// CHECK-LABEL: func @mixed
func.func @mixed(%a: memref<2x2xf32>, %c: memref<2x2xf64>) {
  // CHECK: scf.parallel
  // CHECK: arith.extf
  linalg.matmul ins(%a, %a : memref<2x2xf32>, memref<2x2xf32>) outs(%c : memref<2x2xf64>)
  return
}

// -----

func.func @precision(%a: memref<2x2xf32>) {
  // expected-error @below {{has the precision "high"}}
  linalg.matmul {kybos.precision = "high"}
      ins(%a, %a : memref<2x2xf32>, memref<2x2xf32>) outs(%a : memref<2x2xf32>)
  return
}

// -----

// CHECK-LABEL: func @body
func.func @body(%a: memref<2x2xf32>) {
  // CHECK: arith.negf
  "linalg.matmul"(%a, %a, %a) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %minus = arith.negf %x : f32
    %term = arith.mulf %minus, %y : f32
    %next = arith.addf %sum, %term : f32
    linalg.yield %next : f32
  }) : (memref<2x2xf32>, memref<2x2xf32>, memref<2x2xf32>) -> ()
  return
}

// -----

// CHECK-LABEL: kernel @inside
kybos.kernel @inside(%item: i64, %a: memref<2x2xf32>) {
  // CHECK-COUNT-3: scf.for
  linalg.matmul ins(%a, %a : memref<2x2xf32>, memref<2x2xf32>) outs(%a : memref<2x2xf32>)
  kybos.return
}
