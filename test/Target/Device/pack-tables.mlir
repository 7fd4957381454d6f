// RUN: kybos-opt %s --kybos-build-device-entry --kybos-pack-tables | FileCheck %s

// A table is stored once. An f64 takes two words, the low one first.
// CHECK: kybos.tables = array<i32: 0, 1072693248, 0, 1073741824, 255, 7>
// CHECK: func @kybos_kernel(%{{[^:]*}}: i32, %{{[^:]*}}: memref<?xi32>, %[[TABLES:[^:]*]]:
// CHECK-COUNT-5: memref.load %[[TABLES]]
// CHECK-NOT: kybos.lookup
func.func @read(%item: i64, %other: i64) attributes {kybos.entry} {
  %a = kybos.lookup dense<[1.0, 2.0]> : tensor<2xf64> [%item] : f64
  %b = kybos.lookup dense<[-1, 7]> : tensor<2xi8> [%item] : i8
  %c = kybos.lookup dense<[1.0, 2.0]> : tensor<2xf64> [%other] : f64
  return
}
