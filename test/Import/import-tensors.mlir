// RUN: kybos-opt %s --kybos-import-tensors | FileCheck %s --implicit-check-not=tensor.

// The host's libm computes nothing.
// CHECK: memref.global {{.*}} dense<[1.000000e+00, 2.000000e+00]>
// CHECK: linalg.generic {{.*}} outs(%{{.*}} : memref<2xf32>)
// CHECK: math.exp
// CHECK: memref.load
kybos.kernel @k(%item: i64) -> f32 {
  %c0 = arith.constant 0 : index
  %t = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %e = math.exp %t : tensor<2xf32>
  %x = tensor.extract %e[%c0] : tensor<2xf32>
  kybos.return %x : f32
}
