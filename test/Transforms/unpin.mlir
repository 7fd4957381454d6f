// RUN: kybos-opt %s --split-input-file --verify-diagnostics --kybos-unpin \
// RUN:   | FileCheck %s --implicit-check-not=pinned --implicit-check-not=bitcast

// CHECK-LABEL: @restored
kybos.kernel @restored(%item: i64, %x: f32, %flag: i1, %count: memref<i64>) -> i1 {
  // CHECK-NEXT: math.exp %arg1 : f32
  %growth = kybos.pinned pure "math.exp"(%x) : (f32) -> f32
  // CHECK-NEXT: memref.atomic_rmw addi %arg0, %arg3[]
  %old = kybos.pinned "memref.atomic_rmw"(%item, %count) {kind = 1 : i64} : (i64, memref<i64>) -> i64
  // CHECK-NEXT: kybos.return %arg2
  %copy = kybos.pinned pure "arith.bitcast"(%flag) : (i1) -> i1
  kybos.return %copy : i1
}

// -----

kybos.kernel @unknown(%item: i64) {
  // expected-error @+1 {{must stand for an op of arith, math or memref, not for 'math.guess'}}
  kybos.pinned "math.guess"() : () -> ()
  kybos.return
}

// -----

kybos.kernel @invalid(%item: i64) {
  // expected-error @+1 {{'arith.divsi' op expected 2 operands, but found 1}}
  %x = kybos.pinned "arith.divsi"(%item) : (i64) -> i64
  kybos.return
}
