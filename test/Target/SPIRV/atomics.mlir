// RUN: kybos-opt %s --split-input-file --verify-diagnostics --kybos-legalize-for-spirv \
// RUN:   | FileCheck %s

// CHECK-LABEL: @kinds
// CHECK-COUNT-12: atomic_rmw
func.func @kinds(%item: i32, %words: memref<?xi32>, %wides: memref<?xi64>,
    %bytes: memref<?xi8>, %floats: memref<?xf32>, %wide: i64) attributes {kybos.entry} {
  %at = arith.index_cast %wide : i64 to index
  %word = arith.trunci %wide : i64 to i32
  %0 = memref.atomic_rmw addi %word, %words[%at] : (i32, memref<?xi32>) -> i32
  %1 = memref.atomic_rmw andi %word, %words[%at] : (i32, memref<?xi32>) -> i32
  %2 = memref.atomic_rmw ori %word, %words[%at] : (i32, memref<?xi32>) -> i32
  %3 = memref.atomic_rmw xori %word, %words[%at] : (i32, memref<?xi32>) -> i32
  %4 = memref.atomic_rmw maxs %word, %words[%at] : (i32, memref<?xi32>) -> i32
  %5 = memref.atomic_rmw maxu %word, %words[%at] : (i32, memref<?xi32>) -> i32
  %6 = memref.atomic_rmw mins %word, %words[%at] : (i32, memref<?xi32>) -> i32
  %7 = memref.atomic_rmw minu %word, %words[%at] : (i32, memref<?xi32>) -> i32
  %8 = memref.atomic_rmw addi %wide, %wides[%at] : (i64, memref<?xi64>) -> i64
  %9 = memref.atomic_rmw andi %wide, %wides[%at] : (i64, memref<?xi64>) -> i64
  %10 = memref.atomic_rmw ori %wide, %wides[%at] : (i64, memref<?xi64>) -> i64
  %11 = memref.atomic_rmw xori %wide, %wides[%at] : (i64, memref<?xi64>) -> i64
  memref.store %0, %words[%at] : memref<?xi32>
  return
}

// -----

func.func @refused(%item: i32, %words: memref<?xi32>, %wides: memref<?xi64>,
    %bytes: memref<?xi8>, %floats: memref<?xf32>, %wide: i64) attributes {kybos.entry} {
  %at = arith.index_cast %wide : i64 to index
  %word = arith.trunci %wide : i64 to i32
  %byte = arith.trunci %wide : i64 to i8
  %float = arith.constant 1.0 : f32
  %local = memref.alloca() : memref<2xi32>
  // expected-error @+1 {{cannot lower this atomic 'addf' on 'f32' for SPIR-V: only integer sums, extremes and bitwise ops}}
  %sum = memref.atomic_rmw addf %float, %floats[%at] : (f32, memref<?xf32>) -> f32
  // expected-error @+1 {{'assign' on 'i32'}}
  %last = memref.atomic_rmw assign %word, %words[%at] : (i32, memref<?xi32>) -> i32
  // expected-error @+1 {{an atomic needs i32 or i64}}
  %narrow = memref.atomic_rmw addi %byte, %bytes[%at] : (i8, memref<?xi8>) -> i8
  // expected-error @+1 {{its memory is not a parameter}}
  %own = memref.atomic_rmw addi %word, %local[%at] : (i32, memref<2xi32>) -> i32
  // expected-error @+1 {{it would need 64-bit atomics}}
  %0 = memref.atomic_rmw maxs %wide, %wides[%at] : (i64, memref<?xi64>) -> i64
  // expected-error @+1 {{it would need 64-bit atomics}}
  %1 = memref.atomic_rmw maxu %wide, %wides[%at] : (i64, memref<?xi64>) -> i64
  // expected-error @+1 {{it would need 64-bit atomics}}
  %2 = memref.atomic_rmw mins %wide, %wides[%at] : (i64, memref<?xi64>) -> i64
  // expected-error @+1 {{it would need 64-bit atomics}}
  %3 = memref.atomic_rmw minu %wide, %wides[%at] : (i64, memref<?xi64>) -> i64
  // expected-error @+1 {{its result is used}}
  %old = memref.atomic_rmw addi %wide, %wides[%at] : (i64, memref<?xi64>) -> i64
  memref.store %old, %wides[%at] : memref<?xi64>
  return
}
