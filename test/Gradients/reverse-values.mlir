// RUN: kybos run %s | FileCheck %s

// x times the sum of k * w[k % 2] for k from 1 below n in steps of 3. The array
// is made anew in each step, and is reached through a cast.
kybos.kernel @series(%item: i64, %x: f64, %w: memref<?xf64>, %n: i64) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0.0 : f64
  %end = arith.index_cast %n : i64 to index
  %sum = scf.for %k = %c1 to %end step %c3 iter_args(%total = %zero) -> f64 {
    %fresh = memref.alloca() : memref<2xf64>
    %alias = memref.cast %fresh : memref<2xf64> to memref<?xf64>
    %parity = arith.remui %k, %c2 : index
    %weight = memref.load %w[%parity] : memref<?xf64>
    %whole = arith.index_cast %k : index to i64
    %number = arith.sitofp %whole : i64 to f64
    %term = arith.mulf %weight, %number : f64
    memref.store %term, %alias[%parity] : memref<?xf64>
    %even = memref.load %fresh[%c0] : memref<2xf64>
    %odd = memref.load %fresh[%c1] : memref<2xf64>
    %both = arith.addf %even, %odd : f64
    %scaled = arith.mulf %both, %x : f64
    %next = arith.addf %total, %scaled : f64
    scf.yield %next : f64
  }
  kybos.return %sum : f64
}
kybos.gradient @series.grad of @series wrt [0, 1] mode reverse

// own[item] * rows[item, 1] + scale * own[item]
kybos.kernel @mixed(%item: i64, %own: memref<?xf64>, %rows: memref<?x?xf64>,
                    %scale: f64) -> f64 {
  %index = arith.index_cast %item : i64 to index
  %c1 = arith.constant 1 : index
  %a = memref.load %own[%index] : memref<?xf64>
  %b = memref.load %rows[%index, %c1] : memref<?x?xf64>
  %again = memref.load %own[%index] : memref<?xf64>
  %first = arith.mulf %a, %b : f64
  %second = arith.mulf %scale, %again : f64
  %sum = arith.addf %first, %second : f64
  kybos.return %sum : f64
}
kybos.gradient @mixed.vjp of @mixed wrt [0, 1, 2] mode product

memref.global constant @pair : memref<2xf64> = dense<[2.0, 3.0]>
memref.global constant @cotangents : memref<3xf64> = dense<[7.0, 1.0, 10.0]>
memref.global constant @matrix : memref<2x2xf64> = dense<[[4.0, 5.0], [6.0, 7.0]]>

func.func @main() {
  %one = arith.constant 1 : i64
  %two = arith.constant 2 : i64
  %n = arith.constant 60000 : i64
  %half = arith.constant 0.5 : f64
  %pair = memref.get_global @pair : memref<2xf64>

  // The 10,000 even k add up to 300,010,000, and the odd ones to 299,980,000.
  // CHECK: 749980000 1499960000 {{\[\[}}150005000, 149990000]]
  %byWeight = kybos.tally.create(%one, %two)
  %value, %byX = kybos.sum @series.grad items %one
      args(%half, %pair, %n, %byWeight : f64, memref<2xf64>, i64, !kybos.tally)
      -> f64, f64
  %weights = kybos.tally.read total of %byWeight : memref<1x2xf64>
  kybos.print "{} {} {}" (%value, %byX, %weights : f64, f64, memref<1x2xf64>)

  // CHECK: [5.5, 75] {{\[\[}}0, 2], [0, 30]] 32
  %cotangents = memref.get_global @cotangents : memref<3xf64>
  %first = arith.constant -1 : i64
  %matrix = memref.get_global @matrix : memref<2x2xf64>
  %byRow = memref.alloc() : memref<2x2xf64>
  %byScale = kybos.tally.create()
  %byOwn = kybos.map @mixed.vjp items %two
      args(%pair, %matrix, %half, %cotangents, %first, %byRow, %byScale
           : memref<2xf64>, memref<2x2xf64>, f64, memref<3xf64>, i64,
             memref<2x2xf64>, !kybos.tally) -> memref<?xf64>
  %scale = kybos.tally.read total of %byScale : memref<f64>
  kybos.print "{} {} {}" (%byOwn, %byRow, %scale
                          : memref<?xf64>, memref<2x2xf64>, memref<f64>)
  return
}
