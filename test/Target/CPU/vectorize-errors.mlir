// RUN: kybos-opt %s --kybos-vectorize=width=8 --verify-diagnostics
// RUN: %exits 1 kybos-opt %s --kybos-vectorize=width=12 | FileCheck %s

// CHECK: the width must be 1, or a power of two from 4 to 64
func.func @k(%item: i64, %x: f32) attributes {kybos.entry} {
  // expected-error @+1 {{must first go through kybos-portable}}
  %y = math.exp %x : f32
  return
}
