// Each of MLIR's passes still does its work, and leaves a source's ops plain.

// RUN: kybos-opt %s --canonicalize | FileCheck %s --check-prefix=FOLDED --implicit-check-not=pinned
// RUN: kybos-opt %s --sccp | FileCheck %s --check-prefix=FOLDED --implicit-check-not=pinned
// RUN: kybos-opt %s --cse | FileCheck %s --check-prefix=MERGED
// RUN: kybos-opt %s --loop-invariant-code-motion | FileCheck %s --check-prefix=HOISTED
// RUN: kybos-opt %s --inline | FileCheck %s --check-prefix=KEPT --implicit-check-not=@half
// RUN: kybos-opt %s --symbol-dce | FileCheck %s --check-prefix=KEPT --implicit-check-not=@idle

// They take their options, and run on a single function.
// RUN: kybos-opt %s --canonicalize=top-down=false | FileCheck %s --check-prefix=FOLDED
// RUN: not kybos-opt %s --canonicalize=bottom-up 2>&1 | FileCheck %s --check-prefix=OPTION
// RUN: kybos-opt %s --pass-pipeline='builtin.module(kybos.kernel(cse))' | FileCheck %s --check-prefix=MERGED
// OPTION: no such option bottom-up

// Nothing refers to the kernel of a fill by its symbol.
// RUN: kybos-opt %s --kybos-prepare --inline --symbol-dce | FileCheck %s --check-prefixes=KEPT,FILL

func.func private @idle() {
  return
}

func.func private @half(%x: f32) -> f32 {
  %half = arith.constant 0.5 : f32
  %y = arith.mulf %x, %half : f32
  return %y : f32
}

// FOLDED-LABEL: @folds
// FOLDED: %[[THREE:.*]] = arith.constant 3 : i32
// FOLDED: kybos.return %[[THREE]]
kybos.kernel @folds(%item: i64) -> i32 {
  %six = arith.constant 6 : i32
  %two = arith.constant 2 : i32
  %three = arith.divsi %six, %two : i32
  kybos.return %three : i32
}

// MERGED-LABEL: @repeats
// MERGED-COUNT-1: kybos.rng.normal
// MERGED-NEXT: math.exp
// MERGED-NEXT: arith.addf
// HOISTED-LABEL: @repeats
// HOISTED: kybos.rng.normal
// HOISTED: math.exp
// HOISTED: scf.for
// KEPT: kybos.kernel private @repeats
kybos.kernel private @repeats(%item: i64, %rng: !kybos.rng, %start: f32) -> f32 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %total = scf.for %i = %zero to %item step %one iter_args(%sum = %start) -> f32 : i64 {
    %x, %next = kybos.rng.normal %rng : f32
    %y, %again = kybos.rng.normal %rng : f32
    %a = math.exp %x : f32
    %b = math.exp %y : f32
    %both = arith.addf %a, %b : f32
    %half = func.call @half(%sum) : (f32) -> f32
    %new = arith.addf %both, %half : f32
    scf.yield %new : f32
  }
  kybos.return %total : f32
}

// KEPT: func.func @main
// FILL: kybos.kernel @fill.normal.f32
func.func private @main() {
  %buffer = kybos.alloc() : memref<3xf32>
  kybos.fill %buffer with "normal" : memref<3xf32>
  return
}
