// RUN: kybos-opt %s --kybos-pin | FileCheck %s
// RUN: kybos-opt %s --kybos-pin --kybos-pin | FileCheck %s
// RUN: kybos-opt %s --kybos-pin=only-host-loads | FileCheck %s --check-prefix=HOST --implicit-check-not=pinned

// CHECK-LABEL: @arithmetic
kybos.kernel @arithmetic(%item: i64, %x: f32, %n: i64) {
  %three = arith.constant 3 : i64
  // CHECK: arith.addi %arg0, %arg2 : i64
  %sum = arith.addi %item, %n overflow<nsw> : i64
  // CHECK-NEXT: arith.divsi %arg0, %c3_i64 : i64
  %third = arith.divsi %item, %three exact : i64
  // CHECK-NEXT: kybos.pinned "arith.divsi"(%arg0, %arg2) : (i64, i64) -> i64
  %share = arith.divsi %item, %n : i64
  // CHECK-NEXT: arith.mulf %arg1, %arg1 fastmath<contract> : f32
  %square = arith.mulf %x, %x fastmath<fast> : f32
  // CHECK-NEXT: arith.shli %arg0, %c3_i64
  %eightfold = arith.shli %item, %three : i64
  // CHECK-NEXT: kybos.pinned pure "arith.shli"(%arg0, %arg2) :
  %shifted = arith.shli %item, %n : i64
  // CHECK-NEXT: kybos.pinned pure "math.exp"(%arg1) : (f32) -> f32
  %growth = math.exp %x : f32
  // CHECK-NEXT: kybos.pinned "arith.fptosi"(%arg1) : (f32) -> i32
  %whole = arith.fptosi %x : f32 to i32
  kybos.return
}

// CHECK-LABEL: @loops
kybos.kernel @loops(%item: i64, %counts: memref<?xi64>) {
  %one = arith.constant 1 : index
  %end = arith.index_cast %item : i64 to index
  // CHECK: scf.for
  scf.for %i = %one to %end step %one {
    // CHECK: kybos.check {{.*}} step must be positive
    scf.for %j = %one to %end step %i {
      // CHECK: scf.while
      // CHECK: %[[LESS:.*]] = arith.cmpi slt
      // CHECK-NEXT: %[[COPY:.*]] = kybos.pinned pure "arith.bitcast"(%[[LESS]])
      // CHECK-NEXT: scf.condition(%[[COPY]])
      // CHECK: kybos.pinned "memref.atomic_rmw"({{.*}}) {kind = 1 : i64}
      %old = memref.atomic_rmw addi %item, %counts[%j] : (i64, memref<?xi64>) -> i64
    }
  }
  kybos.return
}

// HOST-LABEL: @main
// HOST: kybos.pinned "memref.load"
func.func @main() {
  %buffer = kybos.alloc() : memref<f32>
  %x = memref.load %buffer[] : memref<f32>
  %growth = math.exp %x : f32
  return
}
