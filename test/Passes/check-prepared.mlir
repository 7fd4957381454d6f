// A prepared module passes the check that its source passed.
// RUN: kybos-opt %s --kybos-prepare | kybos-opt --kybos-check-support | FileCheck %s

memref.global "private" constant @table : memref<2xf32> = dense<[1.0, 2.0]>

// CHECK-LABEL: kybos.kernel @read
// CHECK: memref.load
kybos.kernel @read(%item: i64) -> f32 {
  %i = arith.index_cast %item : i64 to index
  %table = memref.get_global @table : memref<2xf32>
  %value = memref.load %table[%i] : memref<2xf32>
  kybos.return %value : f32
}
