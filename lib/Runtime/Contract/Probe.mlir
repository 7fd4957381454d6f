// The arithmetic that a GPU must get right before it runs an exact kernel, once
// for each type. Launches/Probe.cpp compares the answers with the host's.

kybos.kernel @kybos.probe.f32(%item: i64, %in: memref<?x2xf32>) -> memref<7xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %out = memref.alloca() : memref<7xf32>
  %i = arith.index_cast %item : i64 to index
  %x = memref.load %in[%i, %c0] : memref<?x2xf32>
  %y = memref.load %in[%i, %c1] : memref<?x2xf32>
  %sum = arith.addf %x, %y : f32
  %product = arith.mulf %x, %y : f32
  %unfused = arith.subf %product, %x : f32
  %back = arith.subf %sum, %y : f32
  %quotient = arith.divf %x, %y : f32
  %root = math.sqrt %x : f32
  %w:4 = kybos.philox %item, %item, %item
  %word = arith.sitofp %w#3 : i32 to f32
  memref.store %sum, %out[%c0] : memref<7xf32>
  memref.store %product, %out[%c1] : memref<7xf32>
  memref.store %unfused, %out[%c2] : memref<7xf32>
  memref.store %back, %out[%c3] : memref<7xf32>
  memref.store %quotient, %out[%c4] : memref<7xf32>
  memref.store %root, %out[%c5] : memref<7xf32>
  memref.store %word, %out[%c6] : memref<7xf32>
  kybos.return %out : memref<7xf32>
}

kybos.kernel @kybos.probe.f64(%item: i64, %in: memref<?x2xf64>) -> memref<7xf64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %out = memref.alloca() : memref<7xf64>
  %i = arith.index_cast %item : i64 to index
  %x = memref.load %in[%i, %c0] : memref<?x2xf64>
  %y = memref.load %in[%i, %c1] : memref<?x2xf64>
  %sum = arith.addf %x, %y : f64
  %product = arith.mulf %x, %y : f64
  %unfused = arith.subf %product, %x : f64
  %back = arith.subf %sum, %y : f64
  %quotient = arith.divf %x, %y : f64
  %root = math.sqrt %x : f64
  %w:4 = kybos.philox %item, %item, %item
  %word = arith.sitofp %w#3 : i32 to f64
  memref.store %sum, %out[%c0] : memref<7xf64>
  memref.store %product, %out[%c1] : memref<7xf64>
  memref.store %unfused, %out[%c2] : memref<7xf64>
  memref.store %back, %out[%c3] : memref<7xf64>
  memref.store %quotient, %out[%c4] : memref<7xf64>
  memref.store %root, %out[%c5] : memref<7xf64>
  memref.store %word, %out[%c6] : memref<7xf64>
  kybos.return %out : memref<7xf64>
}
