// RUN: kybos-opt %s --cse --verify-diagnostics

func.func @main() {
  %a = kybos.alloc() : memref<2x2xf32>
  // expected-warning @+1 {{--cse does not know what 'linalg.matmul' means in Kybos, and may change a result or drop a failure; run --kybos-prepare first}}
  linalg.matmul ins(%a, %a : memref<2x2xf32>, memref<2x2xf32>) outs(%a : memref<2x2xf32>)
  return
}
