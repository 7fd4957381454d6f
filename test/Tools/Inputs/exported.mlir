// caller.c makes the calls of @main through an object, and prints the same.
kybos.kernel @draw(%item: i64, %rng: !kybos.rng, %scale: f32, %shift: f64)
    -> (i32, i64) {
  %z, %next = kybos.rng.normal %rng : f32
  %y, %last = kybos.rng.normal %next : f64
  %scaled = arith.mulf %z, %scale : f32
  %shifted = arith.addf %y, %shift : f64
  %wave = math.sin %shifted : f64
  %short = arith.bitcast %scaled : f32 to i32
  %long = arith.bitcast %wave : f64 to i64
  kybos.return %short, %long : i32, i64
}

kybos.kernel @pick(%item: i64, %grid: memref<?x3x?xi32>, %negates: i1,
                   %byte: i8 {kybos.unsigned}) -> (memref<2xi32>, i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = arith.constant -1 : index
  %i = arith.index_cast %item : i64 to index
  %x = memref.load %grid[%i, %c1, %last] : memref<?x3x?xi32>
  %zero = arith.constant 0 : i32
  %minus = arith.subi %zero, %x : i32
  %chosen = arith.select %negates, %minus, %x : i32
  %wide = arith.extui %byte : i8 to i32
  %row = memref.alloca() : memref<2xi32>
  memref.store %chosen, %row[%c0] : memref<2xi32>
  memref.store %wide, %row[%c1] : memref<2xi32>
  %isOdd = arith.trunci %item : i64 to i1
  kybos.return %row, %isOdd : memref<2xi32>, i1
}

kybos.kernel @count(%item: i64, %total: memref<i64> {kybos.unsigned}) {
  %old = memref.atomic_rmw addi %item, %total[] : (i64, memref<i64>) -> i64
  kybos.return
}

func.func @main(%seed: i64, %scale: f32) {
  %items = arith.constant 70 : i64
  %shift = arith.constant 0.1 : f64
  %generator = kybos.generator.create %seed
  %short, %long = kybos.map @draw items %items using %generator
      args(%scale, %shift : f32, f64) -> memref<?xi32>, memref<?xi64>
  kybos.print "{}" (%short : memref<?xi32>)
  kybos.print "{}" (%long : memref<?xi64>)
  return
}
