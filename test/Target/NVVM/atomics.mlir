// RUN: kybos-opt %s --split-input-file --verify-diagnostics --kybos-lower-to-nvvm \
// RUN:   | FileCheck %s

// CHECK-LABEL: @kinds
func.func @kinds(%item: i32, %words: memref<?xi32>, %wides: memref<?xi64>,
    %bytes: memref<?xi8>, %floats: memref<?xf32>, %wide: i64) attributes {kybos.entry} {
  %at = arith.index_cast %wide : i64 to index
  %word = arith.trunci %wide : i64 to i32
  // CHECK: llvm.atomicrmw add {{.*}}, i32
  %0 = memref.atomic_rmw addi %word, %words[%at] : (i32, memref<?xi32>) -> i32
  // CHECK: llvm.atomicrmw add {{.*}}, i64
  %1 = memref.atomic_rmw addi %wide, %wides[%at] : (i64, memref<?xi64>) -> i64
  // CHECK: llvm.atomicrmw _and {{.*}}, i32
  %2 = memref.atomic_rmw andi %word, %words[%at] : (i32, memref<?xi32>) -> i32
  // CHECK: llvm.atomicrmw _and {{.*}}, i64
  %3 = memref.atomic_rmw andi %wide, %wides[%at] : (i64, memref<?xi64>) -> i64
  // CHECK: llvm.atomicrmw _or {{.*}}, i32
  %4 = memref.atomic_rmw ori %word, %words[%at] : (i32, memref<?xi32>) -> i32
  // CHECK: llvm.atomicrmw _or {{.*}}, i64
  %5 = memref.atomic_rmw ori %wide, %wides[%at] : (i64, memref<?xi64>) -> i64
  // CHECK: llvm.atomicrmw _xor {{.*}}, i32
  %6 = memref.atomic_rmw xori %word, %words[%at] : (i32, memref<?xi32>) -> i32
  // CHECK: llvm.atomicrmw _xor {{.*}}, i64
  %7 = memref.atomic_rmw xori %wide, %wides[%at] : (i64, memref<?xi64>) -> i64
  // CHECK: llvm.atomicrmw max {{.*}}, i32
  %8 = memref.atomic_rmw maxs %word, %words[%at] : (i32, memref<?xi32>) -> i32
  // CHECK: llvm.atomicrmw max {{.*}}, i64
  %9 = memref.atomic_rmw maxs %wide, %wides[%at] : (i64, memref<?xi64>) -> i64
  // CHECK: llvm.atomicrmw umax {{.*}}, i32
  %10 = memref.atomic_rmw maxu %word, %words[%at] : (i32, memref<?xi32>) -> i32
  // CHECK: llvm.atomicrmw umax {{.*}}, i64
  %11 = memref.atomic_rmw maxu %wide, %wides[%at] : (i64, memref<?xi64>) -> i64
  // CHECK: llvm.atomicrmw min {{.*}}, i32
  %12 = memref.atomic_rmw mins %word, %words[%at] : (i32, memref<?xi32>) -> i32
  // CHECK: llvm.atomicrmw min {{.*}}, i64
  %13 = memref.atomic_rmw mins %wide, %wides[%at] : (i64, memref<?xi64>) -> i64
  // CHECK: llvm.atomicrmw umin {{.*}}, i32
  %14 = memref.atomic_rmw minu %word, %words[%at] : (i32, memref<?xi32>) -> i32
  // CHECK: llvm.atomicrmw umin {{.*}}, i64
  %15 = memref.atomic_rmw minu %wide, %wides[%at] : (i64, memref<?xi64>) -> i64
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
  // expected-error @+1 {{cannot lower this atomic 'addf' on 'f32' for PTX: only integer sums, extremes and bitwise ops}}
  %sum = memref.atomic_rmw addf %float, %floats[%at] : (f32, memref<?xf32>) -> f32
  // expected-error @+1 {{'assign' on 'i32'}}
  %last = memref.atomic_rmw assign %word, %words[%at] : (i32, memref<?xi32>) -> i32
  // expected-error @+1 {{an atomic needs i32 or i64}}
  %narrow = memref.atomic_rmw addi %byte, %bytes[%at] : (i8, memref<?xi8>) -> i8
  // expected-error @+1 {{its memory is not a parameter}}
  %own = memref.atomic_rmw addi %word, %local[%at] : (i32, memref<2xi32>) -> i32
  return
}
