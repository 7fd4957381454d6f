// RUN: %in-any-order

// Where MLIR gives an op no value, or its patterns give a wrong one.

// 127 + 1 wraps, and 2 * 100 is -56.
// CHECK: wraps [-128] [-28]
kybos.kernel @wraps(%item: i64, %largest: i8, %hundred: i8) -> (i8, i8) {
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  %sum = arith.addi %largest, %one overflow<nsw> : i8
  %twice = arith.muli %hundred, %two overflow<nsw> : i8
  %half = arith.divsi %twice, %two : i8
  kybos.return %sum, %half : i8, i8
}

// CHECK-NEXT: shifts [0] [-1]
kybos.kernel @shifts(%item: i64) -> (i32, i32) {
  %x = arith.constant -8 : i32
  %wide = arith.constant 33 : i32
  %left = arith.shli %x, %wide : i32
  %right = arith.shrsi %x, %wide : i32
  kybos.return %left, %right : i32, i32
}

// 2^32 + 5 loses its high word. 2^60 + 2^36 + 1 is a tie of f32 once it is an
// f64, so it rounds down to 2^60; one rounding would take it up.
// CHECK-NEXT: casts [5] [1152921504606846976]
kybos.kernel @casts(%item: i64, %long: i64, %tie: i64) -> (i64, i64) {
  %index = arith.index_cast %long : i64 to index
  %short = arith.index_cast %index : index to i32
  %back = arith.index_cast %short : i32 to index
  %low = arith.index_cast %back : index to i64
  %double = arith.sitofp %tie : i64 to f64
  %single = arith.truncf %double : f64 to f32
  %rounded = arith.fptosi %single : f32 to i64
  kybos.return %low, %rounded : i64, i64
}

// A local array is zeroed on each trip, -1 is its last index, and a cast does
// not change its extent.
// CHECK-NEXT: arrays [3] [2]
kybos.kernel @arrays(%item: i64) -> (i64, i64) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %three = arith.constant 3 : index
  %last = arith.constant -1 : index
  %none = arith.constant 0 : i64
  %unit = arith.constant 1 : i64
  %total = scf.for %i = %zero to %three step %one iter_args(%sum = %none) -> i64 {
    %pair = memref.alloca() : memref<2xi64>
    %old = memref.load %pair[%one] : memref<2xi64>
    %new = arith.addi %old, %unit : i64
    memref.store %new, %pair[%last] : memref<2xi64>
    %stored = memref.load %pair[%one] : memref<2xi64>
    %next = arith.addi %sum, %stored : i64
    scf.yield %next : i64
  }
  %pair = memref.alloca() : memref<2xi64>
  %any = memref.cast %pair : memref<2xi64> to memref<?xi64>
  %nine = memref.cast %any : memref<?xi64> to memref<9xi64>
  %extent = memref.dim %nine, %zero : memref<9xi64>
  %size = arith.index_cast %extent : index to i64
  kybos.return %total, %size : i64, i64
}

// The counter is -100, 20 and no more, although 20 + 120 overflows.
// CHECK-NEXT: loops [-80]
kybos.kernel @loops(%item: i64) -> i8 {
  %low = arith.constant -100 : i8
  %high = arith.constant 100 : i8
  %step = arith.constant 120 : i8
  %zero = arith.constant 0 : i8
  %total = scf.for %i = %low to %high step %step iter_args(%sum = %zero) -> i8 : i8 {
    %next = arith.addi %sum, %i : i8
    scf.yield %next : i8
  }
  kybos.return %total : i8
}

func.func @main() {
  %n = arith.constant 1 : i64
  %largest = arith.constant 127 : i8
  %hundred = arith.constant 100 : i8
  %w:2 = kybos.map @wraps items %n args(%largest, %hundred : i8, i8) -> memref<?xi8>, memref<?xi8>
  kybos.print "wraps {} {}" (%w#0, %w#1 : memref<?xi8>, memref<?xi8>)
  %s:2 = kybos.map @shifts items %n -> memref<?xi32>, memref<?xi32>
  kybos.print "shifts {} {}" (%s#0, %s#1 : memref<?xi32>, memref<?xi32>)
  %long = arith.constant 0x100000005 : i64
  %tie = arith.constant 0x1000001000000001 : i64
  %c:2 = kybos.map @casts items %n args(%long, %tie : i64, i64) -> memref<?xi64>, memref<?xi64>
  kybos.print "casts {} {}" (%c#0, %c#1 : memref<?xi64>, memref<?xi64>)
  %a:2 = kybos.map @arrays items %n -> memref<?xi64>, memref<?xi64>
  kybos.print "arrays {} {}" (%a#0, %a#1 : memref<?xi64>, memref<?xi64>)
  %l = kybos.map @loops items %n -> memref<?xi8>
  kybos.print "loops {}" (%l : memref<?xi8>)
  return
}
