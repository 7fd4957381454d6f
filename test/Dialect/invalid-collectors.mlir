// RUN: kybos-opt %s --split-input-file --verify-diagnostics --kybos-check-support

// expected-error @+1 {{a bank cannot hold 'index'}}
kybos.kernel @k(%item: i64, %bank: !kybos.bank<index>) {
  kybos.return
}

// -----

// expected-error @+1 {{one string for each field}}
kybos.kernel @k(%item: i64, %bank: !kybos.bank<f32, f32 as ["x"]>) {
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %bank: !kybos.bank<f64>) {
  // expected-error @+1 {{cannot append ('i64') to '!kybos.bank<f64>'}}
  kybos.bank.append %item to %bank : i64 to !kybos.bank<f64>
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %bins: !kybos.tally, %x: f32) {
  // expected-error @+1 {{marks 'f32' as unsigned}}
  kybos.tally.add unsigned %x to %bins[] : f32
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %bins: !kybos.tally) {
  // expected-error @+1 {{adds to a tally with 1 indices, and another line with 0}}
  kybos.tally.add %item to %bins[%item] : i64
  kybos.tally.add %item to %bins[] : i64
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %bins: !kybos.tally) {
  // expected-error @+1 {{a tally of rank 1 has no axis -2}}
  %size = kybos.tally.dim %bins axis -2
  kybos.tally.add %size to %bins[%item] : i64
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %bins: !kybos.tally) {
  // expected-error @+1 {{only a kernel that adds to a tally can read its shape}}
  %size = kybos.tally.dim %bins axis 0
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %first: !kybos.tally, %second: !kybos.tally, %b: i1) {
  // expected-error @+1 {{cannot choose a tally or a bank at run time}}
  %bins = arith.select %b, %first, %second : !kybos.tally
  kybos.tally.add %item to %bins[] : i64
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %x: f32) {
  // expected-error @+1 {{cannot show 'f32' as f64}}
  kybos.debug_print "{f64}" (%x : f32)
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %x: f32) {
  // expected-error @+1 {{the format 'x' is for integers}}
  kybos.debug_print "{:x}" (%x : f32)
  kybos.return
}

// -----

func.func @main(%n: i64) {
  %bins = kybos.tally.create()
  // expected-error @+1 {{runs in a kernel, and cannot be used in @main}}
  kybos.tally.add %n to %bins[] : i64
  return
}

// -----

func.func @main() {
  %bank = kybos.bank.create : !kybos.bank<f32, ui8>
  // expected-error @+1 {{must return 'memref<?xi8>'}}
  %field = kybos.bank.read %bank field 1 : !kybos.bank<f32, ui8> -> memref<?xf32>
  return
}
