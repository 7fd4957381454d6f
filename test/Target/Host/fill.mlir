// RUN: kybos run %s | FileCheck %s --match-full-lines

func.func @main() {
  %zero = arith.constant 0 : i64
  %generator = kybos.generator.create %zero
  %one = kybos.alloc() : memref<1xi32>
  %three = kybos.alloc() : memref<3xi32>
  kybos.fill %one with "bits" using %generator : memref<1xi32>
  kybos.fill %three with "bits" using %generator : memref<3xi32>
  // Random123's answer for all zeros, over two fills.
  // CHECK: [6627e8d5] [e169c58d, bc57ac4c, 9b00dbd8]
  kybos.print "{:x} {:x}" (%one, %three : memref<1xi32>, memref<3xi32>)

  // A parameter that is a buffer is broadcast.
  %c1 = arith.constant 1 : index
  %certain = arith.constant 1.0 : f32
  %chances = kybos.alloc() : memref<2xf32>
  memref.store %certain, %chances[%c1] : memref<2xf32>
  %mask = kybos.alloc() : memref<2x2xf64>
  kybos.fill %mask with "bernoulli"(%chances : memref<2xf32>) : memref<2x2xf64>
  // CHECK-NEXT: {{\[}}[0, 1], [0, 1]]
  kybos.print "{}" (%mask : memref<2x2xf64>)
  return
}
