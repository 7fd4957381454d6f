// Something of everything: draws, a table, checks, loops, arrays, a row, a
// helper, a fill and a product.
memref.global "private" constant @weights : memref<4xf32> = dense<[0.5, 1.5, 2.5, 3.5]>

func.func private @twice(%x: f32) -> f32 {
  %sum = arith.addf %x, %x : f32
  return %sum : f32
}

kybos.kernel @walk(%item: i64, %rng: !kybos.rng, %steps: i32, %scale: f32) -> f32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %start = arith.constant 0.0 : f32
  %end:2 = scf.for %step = %zero to %steps step %one
      iter_args(%x = %start, %stream = %rng) -> (f32, !kybos.rng) : i32 {
    %u, %next = kybos.rng.uniform %stream : f32
    %move = arith.mulf %u, %scale : f32
    %sum = arith.addf %x, %move : f32
    scf.yield %sum, %next : f32, !kybos.rng
  }
  %result = func.call @twice(%end#0) : (f32) -> f32
  kybos.return %result : f32
}

kybos.kernel @weigh(%item: i64, %values: memref<?xf32>) -> memref<2xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %i = arith.index_cast %item : i64 to index
  %weights = memref.get_global @weights : memref<4xf32>
  %weight = memref.load %weights[%i] : memref<4xf32>
  %value = memref.load %values[%i] : memref<?xf32>
  %ratio = arith.divf %value, %weight : f32
  %row = memref.alloca() : memref<2xf32>
  memref.store %weight, %row[%c0] : memref<2xf32>
  memref.store %ratio, %row[%c1] : memref<2xf32>
  kybos.return %row : memref<2xf32>
}

func.func @main(%items: i64 {kybos.default = 4 : i64}) {
  %seed = arith.constant 42 : i64
  %steps = arith.constant 5 : i32
  %scale = arith.constant 0.1 : f32
  %generator = kybos.generator.create %seed
  %sum = kybos.sum @walk items %items using %generator args(%steps, %scale : i32, f32) -> f64
  kybos.print "walk {}" (%sum : f64)
  %values = kybos.alloc() : memref<4xf32>
  kybos.fill %values with "uniform" using %generator : memref<4xf32>
  %rows = kybos.map @weigh items %items args(%values : memref<4xf32>) -> memref<?x2xf32>
  kybos.print "rows {}" (%rows : memref<?x2xf32>)
  %square = kybos.alloc() : memref<2x2xf32>
  %product = kybos.alloc() : memref<2x2xf32>
  kybos.fill %square with "uniform" using %generator : memref<2x2xf32>
  linalg.matmul ins(%square, %square : memref<2x2xf32>, memref<2x2xf32>)
                outs(%product : memref<2x2xf32>)
  kybos.print "product {}" (%product : memref<2x2xf32>)
  return
}
