// RUN: kybos-opt %s --kybos-flatten-kernels | FileCheck %s

// The item, the scalar, the tally's seven slots, the bank's two, and two for prints.
// CHECK-LABEL: func.func @k(%arg0: i64, %arg1: f32, %arg2: memref<?xi32>, %arg3: i64,
// CHECK-SAME: %arg4: memref<?xi32>, %arg5: i64, %arg6: i64, %arg7: i64, %arg8: i64,
// CHECK-SAME: %arg9: memref<?xi32>, %arg10: i64, %arg11: memref<?xi32>, %arg12: i64)
// CHECK: arith.remui %arg0, %arg7
// CHECK: kybos.check {{.*}}axis 0 of `bins`
// A device without f64 can add an f32.
// CHECK-NOT: f64
// CHECK: kybos.journal.add {{.*}} of %arg2 capacity %arg3 window %arg4 from %arg5 count %arg6
// CHECK: kybos.journal.write %arg0, %{{.*}}, %arg8 to %arg9 capacity %arg10
// CHECK: kybos.journal.write %arg0, %c0_i64{{[_0-9]*}} to %arg11 capacity %arg12
// CHECK: kybos.journal.write %arg0, %c1_i64{{[_0-9]*}}, %{{.*}} to %arg11
kybos.kernel @k(%item: i64, %x: f32, %bins: !kybos.tally loc("bins"),
                %bank: !kybos.bank<f32, ui64 as ["x", "size"]>) {
  kybos.tally.add %x to %bins[%item] : f32
  %size = kybos.tally.dim %bins axis -1
  kybos.bank.append %x, %size to %bank
      : f32, i64 to !kybos.bank<f32, ui64 as ["x", "size"]>
  kybos.debug_print "first\n"
  kybos.debug_print "{}\n" (%x : f32)
  kybos.return
}
