kybos.kernel @word(%item: i64, %rng: !kybos.rng) -> i32 {
  %first, %r1 = kybos.rng.bits %rng : i64
  %second, %r2 = kybos.rng.bits %r1 : i64
  %third, %r3 = kybos.rng.bits %r2 : i32
  kybos.return %third : i32
}

func.func private @draw(%generator: !kybos.generator) -> (i32, i32) {
  %one = arith.constant 1 : i64
  %first = arith.constant 0 : index
  %drawn = kybos.map @word items %one using %generator -> memref<?xi32>
  %a = memref.load %drawn[%first] : memref<?xi32>
  kybos.fill %drawn with "bits" using %generator : memref<?xi32>
  %b = memref.load %drawn[%first] : memref<?xi32>
  return %a, %b : i32, i32
}

func.func @main() {
  %seed = arith.constant 42 : i64
  %plain = kybos.generator.create %seed
  %fast = kybos.generator.create %seed engine "sfc64"
  %a, %b = func.call @draw(%plain) : (!kybos.generator) -> (i32, i32)
  kybos.print "philox {} {}" (%a, %b : i32, i32)
  %c, %d = func.call @draw(%fast) : (!kybos.generator) -> (i32, i32)
  kybos.print "sfc64 {} {}" (%c, %d : i32, i32)
  return
}
