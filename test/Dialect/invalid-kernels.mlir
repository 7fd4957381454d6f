// RUN: kybos-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{must take the item, an i64, as its first parameter}}
kybos.kernel @k(%item: i32) {
  kybos.return
}

// -----

// expected-error @+1 {{may take a stream only as its second parameter}}
kybos.kernel @k(%item: i64, %x: f32, %rng: !kybos.rng) {
  kybos.return
}

// -----

// expected-error @+1 {{cannot take 'f80'}}
kybos.kernel @k(%item: i64, %x: f80) {
  kybos.return
}

// -----

// expected-error @+1 {{with the default layout and a rank up to 8}}
kybos.kernel @k(%item: i64, %x: memref<4xf32, strided<[2]>>) {
  kybos.return
}

// -----

// expected-error @+1 {{with static extents}}
kybos.kernel @k(%item: i64) -> memref<?xf32> {
  kybos.return
}

// -----

// expected-error @+1 {{has the precision 'sloppy'}}
kybos.kernel @k(%item: i64) attributes {precision = "sloppy"} {
  kybos.return
}

// -----

// expected-error @+1 {{has the unknown attribute "kybos.signed"}}
kybos.kernel @k(%item: i64, %x: f32 {kybos.signed}) {
  kybos.return
}

// -----

// expected-error @+1 {{marks 'f32' as unsigned}}
kybos.kernel @k(%item: i64, %x: f32 {kybos.unsigned}) {
  kybos.return
}

// -----

// expected-error @+1 {{only parameters of @main can}}
kybos.kernel @k(%item: i64, %x: f32 {kybos.default = 1.0 : f32}) {
  kybos.return
}

// -----

kybos.kernel @k(%item: i64) -> f32 {
  // expected-error @+1 {{gives ('i64'), but the kernel returns ('f32')}}
  kybos.return %item : i64
}

// -----

kybos.kernel @k(%item: i64, %b: i1) {
  // expected-error @+1 {{can show at most two details}}
  kybos.check %b, "{} {} {}" (%item, %item, %item)
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %b: i1) {
  // expected-error @+1 {{is for floats, and the value is an integer}}
  kybos.check %b, "{:.2x}" (%item)
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %b: i1) {
  // expected-error @+1 {{has 1 fields for 0 values}}
  kybos.check %b, "{}"
  kybos.return
}

// -----

kybos.kernel @k(%item: i64) {
  // expected-error @+1 {{runs on the host and cannot be used in a kernel}}
  %queue = kybos.queue.current
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %rng: !kybos.rng) {
  // expected-error @+1 {{draws f32 or f64 from 'normal', not 'i32'}}
  %x, %next = kybos.rng.normal %rng : i32
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %rng: !kybos.rng) {
  // expected-error @+1 {{draws i32 or i64 from 'bits', not 'i8'}}
  %x, %next = kybos.rng.bits %rng : i8
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %rng: !kybos.rng, %p: f32) {
  // expected-error @+1 {{draws i1 from 'bernoulli'}}
  %x, %next = kybos.rng.bernoulli %rng, %p : f32 -> i8
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %rng: !kybos.rng, %lam: f64) {
  // expected-error @+1 {{draws i64 from 'poisson'}}
  %x, %next = kybos.rng.poisson %rng, %lam : f64 -> i32
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %rng: !kybos.rng) {
  // expected-error @+1 {{takes no parameters for 'bits'}}
  %x, %next = kybos.rng.bits %rng, %item : i64
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %rng: !kybos.rng, %loc: f32) {
  // expected-error @+1 {{takes (loc, scale) or no parameters for 'normal', but has 1}}
  %x, %next = kybos.rng.normal %rng, %loc : f32
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %rng: !kybos.rng) {
  // expected-error @+1 {{takes (low, high) for 'integers', but has 0}}
  %x, %next = kybos.rng.integers %rng : i32
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %rng: !kybos.rng, %lam: f32) {
  // expected-error @+1 {{needs 'f64' for its parameter 'lam', not 'f32'}}
  %x, %next = kybos.rng.poisson %rng, %lam : f32 -> i64
  kybos.return
}

// -----

kybos.kernel @k(%item: i64) {
  // expected-error @+1 {{needs a dense table with at least one element}}
  %x = kybos.lookup dense<> : tensor<0xf32> [%item] : f32
  kybos.return
}

// -----

kybos.kernel @k(%item: i64) {
  // expected-error @+1 {{reads 'f32' from a table of 'i8'}}
  %x = kybos.lookup dense<1> : tensor<2xi8> [%item] : f32
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %m: memref<?xi64>) {
  // expected-error @+1 {{must store one, two, four or eight values}}
  kybos.store_run %item, %item, %item into %m[%item] extent %item offset %item stride %item
      : i64, i64, i64 into memref<?xi64>
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %m: memref<?xf32>) {
  // expected-error @+1 {{stores 'i64' into memory of 'f32'}}
  kybos.store_run %item into %m[%item] extent %item offset %item stride %item
      : i64 into memref<?xf32>
  kybos.return
}
