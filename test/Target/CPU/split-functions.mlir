// RUN: kybos-opt %s --split-input-file --kybos-split-functions=limit=10 | FileCheck %s

// The loop keeps only its control flow. What it carries is in the frame.
// CHECK-LABEL: func.func @huge
// CHECK: %[[FRAME:.*]] = llvm.alloca {{.*}} x !llvm.array<{{[0-9]+}} x i8>
// CHECK: scf.while : () -> ()
// CHECK-NOT: arith.mulf
// CHECK: call @part.0.huge(%[[FRAME]])
// CHECK: scf.condition
// CHECK-NOT: arith.mulf
// CHECK: call @part.1.huge(%[[FRAME]])
// CHECK-NEXT: call @part.2.huge(%[[FRAME]])
// CHECK: return
// CHECK: func.func private @part.0.huge
// CHECK: arith.cmpf
// CHECK: func.func private @part.1.huge
// CHECK: arith.mulf
// CHECK: llvm.store volatile
// Each part has its own copy of a constant, and loads what another has made.
// CHECK: func.func private @part.2.huge
// CHECK-DAG: arith.constant 2.0
// CHECK-DAG: llvm.load volatile
func.func @huge(%out: !llvm.ptr) {
  %two = arith.constant 2.0 : f64
  %start = llvm.load %out : !llvm.ptr -> f64
  %end = scf.while (%x = %start) : (f64) -> f64 {
    %goes = arith.cmpf olt, %x, %two : f64
    scf.condition(%goes) %x : f64
  } do {
  ^bb0(%x: f64):
    %0 = arith.mulf %x, %two : f64
    %1 = arith.mulf %0, %two : f64
    %2 = arith.mulf %1, %two : f64
    %3 = arith.mulf %2, %two : f64
    %4 = arith.mulf %3, %two : f64
    %5 = arith.mulf %4, %two : f64
    %6 = arith.mulf %5, %two : f64
    %7 = arith.mulf %6, %0 : f64
    scf.yield %7 : f64
  }
  llvm.store %end, %out : f64, !llvm.ptr
  return
}

// -----

// CHECK-LABEL: func.func @small
// CHECK-NOT: call
// CHECK: scf.while ({{.*}}) : (f64) -> f64
// CHECK-NOT: call
func.func @small(%start: f64, %limit: f64) -> f64 {
  %end = scf.while (%x = %start) : (f64) -> f64 {
    %goes = arith.cmpf olt, %x, %limit : f64
    scf.condition(%goes) %x : f64
  } do {
  ^bb0(%x: f64):
    %next = arith.mulf %x, %x : f64
    scf.yield %next : f64
  }
  return %end : f64
}
