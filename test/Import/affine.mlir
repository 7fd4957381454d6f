// What Polygeist emits for C. Each expected value follows from the comment.
// RUN: %run-everywhere

// for (i = 0; i < n; i++) for (j = 0; j <= i; j++) s += j;
kybos.kernel @triangle(%item: i64) -> i64 {
  %n = arith.index_cast %item : i64 to index
  %undefined = llvm.mlir.undef : i64
  %s = memref.alloca() : memref<i64>
  affine.store %undefined, %s[] : memref<i64>
  affine.for %i = 0 to %n {
    affine.for %j = 0 to affine_map<(d) -> (d + 1)>(%i) {
      %old = affine.load %s[] : memref<i64>
      %term = arith.index_cast %j : index to i64
      %new = arith.addi %old, %term : i64
      affine.store %new, %s[] : memref<i64>
    }
  }
  %total = affine.load %s[] : memref<i64>
  kybos.return %total : i64
}

// With x = item - 3: floor(x / 2), ceil(x / 2), x mod 3, min(x, 1), x >= 0.
kybos.kernel @maps(%item: i64) -> memref<5xi64> {
  %i = arith.index_cast %item : i64 to index
  %x = affine.apply affine_map<()[s] -> (s - 3)>()[%i]
  %floor = affine.apply affine_map<()[s] -> (s floordiv 2)>()[%x]
  %ceil = affine.apply affine_map<()[s] -> (s ceildiv 2)>()[%x]
  %mod = affine.apply affine_map<()[s] -> (s mod 3)>()[%x]
  %min = affine.min affine_map<()[s] -> (s, 1)>()[%x]
  %sign = affine.if affine_set<()[s] : (s >= 0)>()[%x] -> index {
    %one = arith.constant 1 : index
    affine.yield %one : index
  } else {
    %zero = arith.constant 0 : index
    affine.yield %zero : index
  }
  %all = tensor.from_elements %floor, %ceil, %mod, %min, %sign : tensor<5xindex>
  %wide = arith.index_cast %all : tensor<5xindex> to tensor<5xi64>
  %row = bufferization.to_buffer %wide : tensor<5xi64> to memref<5xi64>
  kybos.return %row : memref<5xi64>
}

// The place of an element of a 2x3 matrix in its transpose.
kybos.kernel @transposed(%item: i64) -> i64 {
  %i = arith.index_cast %item : i64 to index
  %row, %column = affine.delinearize_index %i into (2, 3) : index, index
  %place = affine.linearize_index [%column, %row] by (3, 2) : index
  %result = arith.index_cast %place : index to i64
  kybos.return %result : i64
}

// Its bound is no valid symbol where it is called.
func.func private @count(%n: index) -> index {
  %zero = arith.constant 0 : index
  %count = affine.for %i = 0 to %n step 2 iter_args(%sofar = %zero) -> index {
    %one = index.constant 1
    %next = index.add %sofar, %one
    affine.yield %next : index
  }
  return %count : index
}

// The sum of ceil(k / 2) for k below the item.
kybos.kernel @halves(%item: i64) -> i64 {
  %c0 = index.constant 0
  %c1 = index.constant 1
  %n = index.casts %item : i64 to index
  %sum = scf.for %k = %c0 to %n step %c1 iter_args(%sofar = %c0) -> index {
    %count = func.call @count(%k) : (index) -> index
    %next = index.add %sofar, %count
    scf.yield %next : index
  }
  %result = index.castu %sum : index to i64
  kybos.return %result : i64
}

func.func @main() {
  %six = arith.constant 6 : i64
  %0 = kybos.map @triangle items %six -> memref<?xi64>
  // CHECK: [0, 0, 1, 4, 10, 20]
  kybos.print "{}" (%0 : memref<?xi64>)
  %1 = kybos.map @maps items %six -> memref<?x5xi64>
  // CHECK-NEXT{LITERAL}: [[-2, -1, 0, -3, 0], [-1, -1, 1, -2, 0], [-1, 0, 2, -1, 0], [0, 0, 0, 0, 1], [0, 1, 1, 1, 1], [1, 1, 2, 1, 1]]
  kybos.print "{}" (%1 : memref<?x5xi64>)
  %2 = kybos.map @transposed items %six -> memref<?xi64>
  // CHECK-NEXT: [0, 2, 4, 1, 3, 5]
  kybos.print "{}" (%2 : memref<?xi64>)
  %3 = kybos.map @halves items %six -> memref<?xi64>
  // CHECK-NEXT: [0, 0, 1, 2, 4, 6]
  kybos.print "{}" (%3 : memref<?xi64>)

  %sum, %bits = affine.parallel (%i) = (0) to (6) reduce ("addi", "ori") -> (i64, i64) {
    %value = affine.load %0[%i] : memref<?xi64>
    affine.yield %value, %value : i64, i64
  }
  // CHECK-NEXT: 35 31
  kybos.print "{} {}" (%sum, %bits : i64, i64)
  return
}
