// RUN: %in-any-order 0 1 2 3 4 5 6 7 8 9

// No result is used. Case `n` mends the first `n` ops, so each failure is shown
// to come before all those below it.

func.func private @operand(%case: i64, %place: i64, %bad: i64) -> i64 {
  %good = arith.constant 1 : i64
  %isMended = arith.cmpi sgt, %case, %place : i64
  %operand = arith.select %isMended, %good, %bad : i64
  return %operand : i64
}

memref.global "private" constant @table : memref<2xi32> = dense<5>

kybos.kernel @unused(%item: i64, %rng: !kybos.rng, %case: i64) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %c3 = arith.constant 3 : i64
  %c4 = arith.constant 4 : i64
  %c5 = arith.constant 5 : i64
  %c6 = arith.constant 6 : i64
  %c7 = arith.constant 7 : i64
  %negative = arith.constant -1 : i64

  %0 = func.call @operand(%case, %c0, %negative) : (i64, i64, i64) -> i64
  %scale = arith.sitofp %0 : i64 to f32
  // CHECK: .mlir:[[@LINE+1]]:{{.*}} normal: `scale` must be finite and not negative
  %x, %next = kybos.rng.normal %rng, %scale, %scale : f32

  %size = func.call @operand(%case, %c1, %c0) : (i64, i64, i64) -> i64
  // CHECK: .mlir:[[@LINE+1]]:{{.*}} index 0 is out of range for a permutation of 0
  %element = kybos.permute %c0 of %size key %c0, %c0

  %divisor = func.call @operand(%case, %c2, %c0) : (i64, i64, i64) -> i64
  // CHECK: .mlir:[[@LINE+1]]:{{.*}} integer division by zero
  %quotient = arith.divsi %c0, %divisor : i64

  %3 = func.call @operand(%case, %c3, %negative) : (i64, i64, i64) -> i64
  %number = arith.sitofp %3 : i64 to f32
  // CHECK: .mlir:[[@LINE+1]]:{{.*}} cannot convert NaN or an out-of-range float to u32
  %whole = arith.fptoui %number : f32 to i32

  %4 = func.call @operand(%case, %c4, %c2) : (i64, i64, i64) -> i64
  %row = arith.index_cast %4 : i64 to index
  %table = memref.get_global @table : memref<2xi32>
  // CHECK: .mlir:[[@LINE+1]]:{{.*}} index 2 is out of range for axis 0 of `table`
  %entry = memref.load %table[%row] : memref<2xi32>

  %5 = func.call @operand(%case, %c5, %c3) : (i64, i64, i64) -> i64
  %place = arith.index_cast %5 : i64 to index
  %local = memref.alloca() : memref<3xi64>
  // CHECK: .mlir:[[@LINE+1]]:{{.*}} index 3 is out of range for axis 0 of a local array
  memref.store %item, %local[%place] : memref<3xi64>

  %step = func.call @operand(%case, %c6, %c0) : (i64, i64, i64) -> i64
  // CHECK: .mlir:[[@LINE+1]]:{{.*}} a loop's step must be positive, but it is 0
  scf.for %i = %c0 to %c0 step %step : i64 {
  }

  %7 = func.call @operand(%case, %c7, %negative) : (i64, i64, i64) -> i64
  %stride = arith.index_cast %7 : i64 to index
  // CHECK: .mlir:[[@LINE+1]]:{{.*}} a loop's step must be positive, but it is -1
  scf.for %i = %row to %place step %stride {
  }
  kybos.return
}

func.func @main(%case: i64) {
  %one = arith.constant 1 : i64
  %eight = arith.constant 8 : i64
  %generator = kybos.generator.create %one
  %event = kybos.launch @unused items %one using %generator args(%case : i64)
  kybos.wait %event : !kybos.event

  %8 = func.call @operand(%case, %eight, %eight) : (i64, i64, i64) -> i64
  %index = arith.index_cast %8 : i64 to index
  %buffer = kybos.alloc() : memref<2xf32>
  // CHECK: .mlir:[[@LINE+1]]:{{.*}} index 8 is out of range
  %x = memref.load %buffer[%index] : memref<2xf32>
  // CHECK: {{^}}case 9 ends
  kybos.print "case {} ends" (%case : i64)
  return
}
