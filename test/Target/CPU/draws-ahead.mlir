// RUN: kybos-opt %s --split-input-file --kybos-portable \
// RUN:   --kybos-vectorize="width=1 draw-width=16" | FileCheck %s --check-prefix=LONE
// RUN: kybos-opt %s --split-input-file --kybos-portable --kybos-vectorize=width=8 \
// RUN:   | FileCheck %s --check-prefix=WIDE

// A lone item's normals are made in a vector, and used one at a time. Lanes in
// step need no store of them.
// LONE-LABEL: func.func @walk
// LONE: math.sqrt {{.*}} : vector<16xf64>
// LONE: llvm.store {{.*}} : vector<16xf64>
// LONE: llvm.load {{.*}} -> f64
// WIDE-LABEL: func.func @walk
// WIDE-NOT: llvm.load {{.*}} -> vector<8xf64>
kybos.kernel @walk(%item: i64, %rng: !kybos.rng, %n: i64) -> f64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %start = arith.constant 0.0 : f64
  %end:2 = scf.for %i = %zero to %n step %one iter_args(%x = %start, %r = %rng)
      -> (f64, !kybos.rng) : i64 {
    %step, %next = kybos.rng.normal %r : f64
    %y = arith.addf %x, %step : f64
    scf.yield %y, %next : f64, !kybos.rng
  }
  kybos.return %end#0 : f64
}

// -----

// Under a branch, every lane's next block is kept for when it is needed.
// WIDE-LABEL: func.func @sometimes
// WIDE: math.sqrt {{.*}} : vector<8xf64>
// WIDE: llvm.store {{.*}} : vector<8xf64>
// WIDE: llvm.load {{.*}} -> vector<8xf64>
kybos.kernel @sometimes(%item: i64, %rng: !kybos.rng, %n: i64) -> f64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %start = arith.constant 0.0 : f64
  %end:2 = scf.for %i = %zero to %n step %one iter_args(%x = %start, %r = %rng)
      -> (f64, !kybos.rng) : i64 {
    %draws = arith.cmpi slt, %i, %item : i64
    %y:2 = scf.if %draws -> (f64, !kybos.rng) {
      %step, %next = kybos.rng.normal %r : f64
      scf.yield %step, %next : f64, !kybos.rng
    } else {
      scf.yield %x, %r : f64, !kybos.rng
    }
    scf.yield %y#0, %y#1 : f64, !kybos.rng
  }
  kybos.return %end#0 : f64
}

// -----

// The ziggurat's rare side, which alone divides, is scalar code.
// WIDE-LABEL: func.func @ziggurat
// WIDE-NOT: arith.divf {{.*}} : vector
// WIDE: arith.divf {{.*}} : f64
// WIDE-NOT: arith.divf {{.*}} : vector
kybos.kernel @ziggurat(%item: i64, %rng: !kybos.rng) -> f64 attributes {engine = "sfc64"} {
  %x, %next = kybos.rng.normal %rng : f64
  kybos.return %x : f64
}
