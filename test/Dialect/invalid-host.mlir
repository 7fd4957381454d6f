// RUN: kybos-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{for a parameter of type 'i64'}}
func.func @main(%n: i64 {kybos.default = 1.0 : f32}) {
  return
}

// -----

func.func @main(%n: i64) {
  %queue = kybos.queue.current
  %x = kybos.context %queue : !kybos.queue -> f64 {
    // expected-error @+1 {{gives ('i64'), but the context returns ('f64')}}
    kybos.yield %n : i64
  }
  return
}

// -----

func.func @main(%n: i64) {
  // expected-error @+1 {{needs the default layout and a rank up to 8}}
  %a = kybos.alloc() : memref<4xf32, 1>
  return
}

// -----

func.func @main(%n: i64) {
  // expected-error @+1 {{has 1 sizes for 2 dynamic extents}}
  %a = kybos.alloc(%n) : memref<?x?xf32>
  return
}

// -----

func.func @main(%a: memref<3xf32>, %b: memref<4xf32>) {
  // expected-error @+1 {{cannot copy 'memref<3xf32>' to 'memref<4xf32>'}}
  kybos.copy %a to %b : memref<3xf32> to memref<4xf32>
  return
}

// -----

func.func @main(%a: memref<3xf32>) {
  // expected-error @+1 {{unknown distribution 'cauchy'; the known ones are bits, uniform}}
  kybos.fill %a with "cauchy" : memref<3xf32>
  return
}

// -----

func.func @main(%a: memref<3xf32>, %x: f64) {
  // expected-error @+1 {{needs 'f32' for its parameter 'scale', not 'f64'}}
  kybos.fill %a with "exponential"(%x : f64) : memref<3xf32>
  return
}

// -----

// expected-error @+1 {{needs one result, the type of a value}}
kybos.declare_fill "normal" : () -> ()

// -----

// expected-error @+1 {{needs 'f32' for its parameter 'scale', not 'f64'}}
kybos.declare_fill "gamma" : (f32, memref<?xf64>) -> f32

// -----

func.func @main(%n: i64) {
  // expected-error @+1 {{cannot show 'i64' in the style 'f'}}
  kybos.print "{:.2f}" (%n : i64)
  return
}

// -----

func.func @main(%n: i64) {
  // expected-error @+1 {{has the unknown field}}
  kybos.print "{:q}" (%n : i64)
  return
}

// -----

func.func @main(%n: i64) {
  // expected-error @+1 {{write it twice to show a brace}}
  kybos.print "a { b"
  return
}

// -----

func.func @main(%n: i64) {
  // expected-error @+1 {{names @main, which is not a kernel}}
  %done = kybos.launch @main items %n
  return
}

// -----

kybos.kernel @k(%item: i64) {
  kybos.return
}
func.func @main(%n: i64) {
  %g = kybos.generator.create %n
  // expected-error @+1 {{has a generator, but @k takes no stream}}
  %done = kybos.launch @k items %n using %g
  return
}

// -----

kybos.kernel @k(%item: i64) {
  kybos.return
}
func.func @main(%n: i64) {
  // expected-error @+1 {{passes ('i64'), but @k takes ()}}
  %done = kybos.launch @k items %n args(%n : i64)
  return
}

// -----

kybos.kernel @k(%item: i64) {
  kybos.return
}
func.func @main(%n: i64) {
  // expected-error @+1 {{needs a kernel with results; run @k with 'kybos.launch'}}
  %x = kybos.sum @k items %n -> f64
  return
}

// -----

kybos.kernel @k(%item: i64) -> i64 {
  kybos.return %item : i64
}
func.func @main(%n: i64) {
  // expected-error @+1 {{would drop the results of @k}}
  %done = kybos.launch @k items %n
  return
}

// -----

kybos.kernel @k(%item: i64) -> i64 {
  kybos.return %item : i64
}
func.func @main(%n: i64) {
  // expected-error @+1 {{must return ('memref<?xi64>')}}
  %x = kybos.map @k items %n -> memref<?xf32>
  return
}

// -----

kybos.kernel @k(%item: i64) -> i64 {
  kybos.return %item : i64
}
func.func @main(%n: i64) {
  // expected-error @+1 {{must return ('i64')}}
  %x = kybos.sum @k items %n -> f64
  return
}

// -----

kybos.kernel @k(%item: i64) -> i64 {
  kybos.return %item : i64
}
func.func @main(%n: i64) {
  // expected-error @+1 {{must return ('f64', 'f64')}}
  %x = kybos.mean @k items %n -> f64
  return
}

// -----

kybos.kernel @k(%item: i64) -> memref<2xf32> {
  %row = memref.alloca() : memref<2xf32>
  kybos.return %row : memref<2xf32>
}
func.func @main(%n: i64) {
  // expected-error @+1 {{reduces only scalars, but @k returns 'memref<2xf32>'}}
  %x = kybos.sum @k items %n -> f64
  return
}
