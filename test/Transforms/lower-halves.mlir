// RUN: kybos-opt %s --kybos-portable | FileCheck %s --implicit-check-not=arith.truncf \
// RUN:   --implicit-check-not=kybos.round

// CHECK-LABEL: func.func @copy(%arg0: i64, %arg1: memref<?xi16>, {{.*}}, %arg5: memref<?xi16>,
// CHECK: %[[WORD:.*]] = memref.load %arg1
// CHECK: memref.store %[[WORD]], %arg5
kybos.kernel @copy(%item: i64, %values: memref<?xf16>) -> f16 {
  %i = arith.index_cast %item : i64 to index
  %x = memref.load %values[%i] : memref<?xf16>
  kybos.return %x : f16
}

// 1 + 2^-8 is half way between 0x3F80 and 0x3F81. The noise is just enough.
// CHECK-LABEL: func.func @rounded
// CHECK-DAG: %[[EVEN:.*]] = arith.constant 16256 : i16
// CHECK-DAG: %[[UP:.*]] = arith.constant 16257 : i16
// CHECK: memref.store %[[EVEN]]
// CHECK: memref.store %[[UP]]
kybos.kernel @rounded(%item: i64) -> (bf16, bf16) {
  %x = arith.constant 1.00390625 : f32
  %noise = arith.constant 0x80000000 : i32
  %nearest = arith.truncf %x : f32 to bf16
  %random = kybos.round %x, %noise : f32 to bf16
  kybos.return %nearest, %random : bf16, bf16
}

memref.global "private" constant @table : memref<2xf16> = dense<[1.0, -2.0]>

// CHECK-LABEL: func.func @constants
// CHECK-DAG: arith.constant 14336 : i16
// CHECK-DAG: kybos.lookup dense<[15360, -16384]> : tensor<2xi16>
kybos.kernel @constants(%item: i64) -> (f16, f16) {
  %table = memref.get_global @table : memref<2xf16>
  %i = arith.index_cast %item : i64 to index
  %x = memref.load %table[%i] : memref<2xf16>
  %half = arith.constant 0.5 : f16
  kybos.return %x, %half : f16, f16
}
