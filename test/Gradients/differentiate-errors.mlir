// RUN: kybos-opt %s --split-input-file --verify-diagnostics --kybos-differentiate

// A jump is found through a local array, with the path to it.
kybos.kernel @k(%item: i64, %spot: f64 loc("spot"), %strike: f64) -> i1 {
  %cell = memref.alloca() : memref<f64>
  // expected-note @+1 {{`spot` gets there from here}}
  memref.store %spot, %cell[] : memref<f64>
  // expected-note @+1 {{and then through here}}
  %price = memref.load %cell[] : memref<f64>
  // expected-error @+1 {{this comparison depends on `spot`, so the result can jump}}
  %pays = arith.cmpf ogt, %price, %strike : f64
  kybos.return %pays : i1
}
kybos.gradient @g of @k wrt [0]

// -----

// It may decide only whether a store happens.
kybos.kernel @k(%item: i64, %x: f64, %y: f64) -> memref<1xf64> {
  %first = arith.constant 0 : index
  %row = memref.alloca() : memref<1xf64>
  // expected-error @+1 {{this comparison depends on}}
  %above = arith.cmpf ogt, %x, %y : f64
  scf.if %above {
    memref.store %y, %row[%first] : memref<1xf64>
  }
  kybos.return %row : memref<1xf64>
}
kybos.gradient @g of @k wrt [0]

// -----

// Or how often a loop runs.
kybos.kernel @k(%item: i64, %x: f64) -> f64 {
  %one = arith.constant 1 : i64
  %start = arith.constant 1.0 : f64
  // expected-error @+1 {{this cast to an integer depends on}}
  %count = arith.fptosi %x : f64 to i64
  %power = scf.for %i = %one to %count step %one iter_args(%p = %start) -> f64 : i64 {
    %twice = arith.addf %p, %p : f64
    scf.yield %twice : f64
  }
  kybos.return %power : f64
}
kybos.gradient @g of @k wrt [0]

// -----

// Checks, tests for NaN and what has been stopped, before or after, are no jumps.
kybos.kernel @k(%item: i64, %x: f64, %y: f64) -> f64 {
  %above = arith.cmpf ogt, %x, %y : f64
  kybos.check %above, "x is too small"
  %isNumber = arith.cmpf oeq, %x, %x : f64
  %floor = math.floor %x : f64
  %after = kybos.stop_gradient %floor : f64
  %fixed = kybos.stop_gradient %x : f64
  %before = math.ceil %fixed : f64
  %chosen = arith.select %isNumber, %after, %before : f64
  kybos.return %chosen : f64
}
kybos.gradient @g of @k wrt [0]

// -----

kybos.kernel @k(%item: i64, %rng: !kybos.rng, %low: f64, %end: f64 loc("end")) -> f64 {
  // expected-error @+1 {{`high` of this uniform draw depends on `end` and moves an edge}}
  %x, %next = kybos.rng.uniform %rng, %low, %end : f64
  kybos.return %x : f64
}
kybos.gradient @allowed of @k wrt [1]
kybos.gradient @refused of @k wrt [1] method score

// -----

kybos.kernel @k(%item: i64, %rng: !kybos.rng, %mu: f64, %kappa: f64) -> f64 {
  // expected-error-re @+1 {{`kappa` of this vonmises draw {{.*}} no rule {{.*}} use method="score"}}
  %x, %next = kybos.rng.draw "vonmises" %rng, %mu, %kappa : (f64, f64) -> f64
  kybos.return %x : f64
}
kybos.gradient @g of @k wrt [1]

// -----

kybos.kernel @k(%item: i64, %x: f64) -> f64 {
  // expected-error-re @+1 {{operand 0 of 'math.fma' {{.*}} no rule}}
  %y = math.fma %x, %x, %x : f64
  kybos.return %y : f64
}
kybos.gradient @g of @k wrt [0]

// -----

kybos.kernel @k(%item: i64, %rng: !kybos.rng, %mean: f64) -> (i64, i64) {
  // expected-error @+1 {{this stream's draws are repeated}}
  %first, %next = kybos.rng.poisson %rng, %mean : f64 -> i64
  %again, %same = kybos.rng.poisson %rng, %mean : f64 -> i64
  kybos.return %first, %again : i64, i64
}
kybos.gradient @g of @k wrt [0]

// -----

// An implicit derivative needs an independent draw too, but a scale's does not.
kybos.kernel @k(%item: i64, %rng: !kybos.rng, %shape: f64, %scale: f64) -> (f64, f64) {
  // expected-error @+1 {{this stream's draws are repeated}}
  %first, %next = kybos.rng.gamma %rng, %shape, %scale : f64
  %again, %same = kybos.rng.normal %rng : f64
  kybos.return %first, %again : f64, f64
}
kybos.gradient @refused of @k wrt [0]
kybos.gradient @allowed of @k wrt [1]

// -----

kybos.kernel @k(%item: i64, %x: f64, %out: memref<f64> loc("out")) -> f64 {
  // expected-error @+1 {{this writes `out`}}
  memref.store %x, %out[] : memref<f64>
  kybos.return %x : f64
}
kybos.gradient @g of @k wrt [0]

// -----

kybos.kernel @k(%item: i64, %n: i64) -> i64 {
  kybos.return %n : i64
}
// expected-error @+1 {{only floats and arrays of them have derivatives}}
kybos.gradient @g of @k wrt [0]

// -----

kybos.kernel @k(%item: i64, %x: f64) -> f64 {
  kybos.return %x : f64
}
// expected-error @+1 {{names the input 1, but a launch of @k passes 1}}
kybos.gradient @g of @k wrt [1]

// -----

kybos.kernel @k(%item: i64, %x: f64) -> f64 {
  kybos.return %x : f64
}
// expected-error @+1 {{results in rising order, from 0 to 0}}
kybos.gradient @g of @k wrt [0] results [1]

// -----

kybos.kernel @k(%item: i64, %x: f64) -> f64 {
  kybos.return %x : f64
}
kybos.gradient @first of @k wrt [0]
// expected-error @+1 {{only first derivatives are made}}
kybos.gradient @second of @first wrt [0]
