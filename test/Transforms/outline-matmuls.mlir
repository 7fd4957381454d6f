// RUN: kybos-opt %s --kybos-outline-matmuls --kybos-bind-queues --split-input-file \
// RUN:   --verify-diagnostics | FileCheck %s --implicit-check-not=declare_matmul

// One kernel serves each type and precision, on the backends that need it.
// CHECK: kybos.kernel @matmul.f32({{.*}}backends = ["vulkan"], kybos.generated, precision = "exact"
// CHECK-NOT: kybos.kernel
// CHECK: kybos.kernel @matmul.f64.fast({{.*}}attributes {kybos.generated, precision = "fast"}
kybos.declare_matmul fast : f64
func.func @main() {
  %device = kybos.device.select "vulkan"
  kybos.context %device : !kybos.device {
    %a = kybos.alloc() : memref<2x2xf32>
    kybos.matmul %a, %a into %a : memref<2x2xf32>, memref<2x2xf32> into memref<2x2xf32>
    kybos.matmul %a, %a transposed into %a : memref<2x2xf32>, memref<2x2xf32> into memref<2x2xf32>
  }
  return
}

// -----

// expected-error @below {{kept for the kernels of matrix products}}
kybos.kernel @matmul.f32(%item: i64) {
  kybos.return
}

// -----

func.func @vector(%v: memref<2xf32>) {
  // expected-error @below {{needs matrices that are all of f32 or all of f64}}
  kybos.matmul %v, %v into %v : memref<2xf32>, memref<2xf32> into memref<2xf32>
  return
}
