// Kernels for the drivers' tests.

kybos.kernel @iota(%item: i64) -> i64 {
  kybos.return %item : i64
}

kybos.kernel @low_word(%item: i64) -> i32 {
  %word = arith.trunci %item : i64 to i32
  kybos.return %word : i32
}

kybos.kernel @normal(%item: i64, %rng: !kybos.rng) -> f32 {
  %z, %next = kybos.rng.normal %rng : f32
  kybos.return %z : f32
}

kybos.kernel @half(%item: i64) -> f64 {
  %value = arith.sitofp %item : i64 to f64
  %factor = arith.constant 0.5 : f64
  %half = arith.mulf %value, %factor : f64
  kybos.return %half : f64
}

kybos.kernel @low_byte(%item: i64) -> i8 {
  %byte = arith.trunci %item : i64 to i8
  kybos.return %byte : i8
}

// The item, and the row (1, -item).
kybos.kernel @item_and_row(%item: i64) -> (i64, memref<2xi64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %negated = arith.subi %zero, %item : i64
  %row = memref.alloca() : memref<2xi64>
  memref.store %one, %row[%c0] : memref<2xi64>
  memref.store %negated, %row[%c1] : memref<2xi64>
  kybos.return %item, %row : i64, memref<2xi64>
}

kybos.kernel @increment(%item: i64, %values: memref<?xi32>) {
  %place = arith.index_cast %item : i64 to index
  %one = arith.constant 1 : i32
  %old = memref.load %values[%place] : memref<?xi32>
  %new = arith.addi %old, %one : i32
  memref.store %new, %values[%place] : memref<?xi32>
  kybos.return
}

// Its arguments do not fit in Vulkan's push constants.
kybos.kernel @add_rows(%item: i64, %a: memref<?x?xi32>, %b: memref<?x?xi32>) -> i32 {
  %c1 = arith.constant 1 : index
  %place = arith.index_cast %item : i64 to index
  %x = memref.load %a[%c1, %place] : memref<?x?xi32>
  %y = memref.load %b[%c1, %place] : memref<?x?xi32>
  %sum = arith.addi %x, %y : i32
  kybos.return %sum : i32
}

kybos.kernel @fail_from(%item: i64, %bound: i64) -> i64 {
  %isBelow = arith.cmpi slt, %item, %bound : i64
  kybos.check %isBelow, "{} is too high" (%item)
  kybos.return %item : i64
}

// Steps of x -> (x * x + 12345) ^ step, which no compiler can skip.
func.func private @iterate(%start: i32, %steps: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %addend = arith.constant 12345 : i32
  %end = scf.for %step = %zero to %steps step %one iter_args(%x = %start) -> i32 : i32 {
    %square = arith.muli %x, %x : i32
    %mixed = arith.addi %square, %addend : i32
    %next = arith.xori %mixed, %step : i32
    scf.yield %next : i32
  }
  return %end : i32
}

kybos.kernel @spin(%item: i64, %steps: i32) -> i32 {
  %start = arith.trunci %item : i64 to i32
  %end = func.call @iterate(%start, %steps) : (i32, i32) -> i32
  kybos.return %end : i32
}

// Adds to each value the end of two loops, whose lengths are in `steps`.
kybos.kernel @two_loops(%item: i64, %steps: memref<?x2xi32>, %values: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %place = arith.index_cast %item : i64 to index
  %first = memref.load %steps[%place, %c0] : memref<?x2xi32>
  %second = memref.load %steps[%place, %c1] : memref<?x2xi32>
  %start = arith.trunci %item : i64 to i32
  %middle = func.call @iterate(%start, %first) : (i32, i32) -> i32
  %end = func.call @iterate(%middle, %second) : (i32, i32) -> i32
  %old = memref.load %values[%place] : memref<?xi32>
  %new = arith.addi %old, %end : i32
  memref.store %new, %values[%place] : memref<?xi32>
  kybos.return %new : i32
}

// Sets a[item] to 1, and then adds c[item] to b[item + 2].
kybos.kernel @write_both(%item: i64, %a: memref<?xi32>, %b: memref<?xi32>, %c: memref<?xi32>) {
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : i32
  %place = arith.index_cast %item : i64 to index
  %later = arith.addi %place, %c2 : index
  memref.store %one, %a[%place] : memref<?xi32>
  %seen = memref.load %c[%place] : memref<?xi32>
  %old = memref.load %b[%later] : memref<?xi32>
  %sum = arith.addi %seen, %old : i32
  memref.store %sum, %b[%later] : memref<?xi32>
  kybos.return
}

kybos.kernel @low_short(%item: i64) -> i16 {
  %short = arith.trunci %item : i64 to i16
  kybos.return %short : i16
}
