// RUN: kybos-opt %s --kybos-expand-draws --canonicalize --cse --canonicalize \
// RUN:   | FileCheck %s --implicit-check-not=kybos.rng --implicit-check-not=kybos.philox

// The first two words are those of one block, and need no state.
// CHECK-LABEL: @two_words
// CHECK: kybos.philox
// CHECK-NOT: arith.muli
// CHECK: return
func.func @two_words(%seed: i64, %stream: i64) -> (i64, i64)
    attributes {kybos.engine = "sfc64"} {
  %r0 = kybos.rng.create %seed, %stream
  %first, %r1 = kybos.rng.bits %r0 : i64
  %second, %r2 = kybos.rng.bits %r1 : i64
  return %first, %second : i64, i64
}

// CHECK-LABEL: @one_coin_needs_no_block_of_its_own
// CHECK: kybos.shared_digit
func.func @one_coin_needs_no_block_of_its_own(%seed: i64, %stream: i64) -> i1
    attributes {kybos.engine = "sfc64"} {
  %half = arith.constant 0.5 : f32
  %rng = kybos.rng.create %seed, %stream
  %coin, %next = kybos.rng.bernoulli %rng, %half : f32 -> i1
  return %coin : i1
}

// A loop computes no block, and carries only SFC64's four words.
// CHECK-LABEL: @loop
// CHECK: kybos.philox
// CHECK: scf.while {{.*}} : (i64, i64, i64, i64) ->
func.func @loop(%seed: i64, %stream: i64, %limit: f32) -> f32
    attributes {kybos.engine = "sfc64"} {
  %start = kybos.rng.create %seed, %stream
  %last, %end = scf.while (%rng = %start) : (!kybos.rng) -> (f32, !kybos.rng) {
    %u, %next = kybos.rng.uniform %rng : f32
    %again = arith.cmpf olt, %u, %limit : f32
    scf.condition(%again) %u, %next : f32, !kybos.rng
  } do {
  ^bb0(%u: f32, %rng: !kybos.rng):
    scf.yield %rng : !kybos.rng
  }
  return %last : f32
}

// The number of the stream is word 1 of a saved state, under every engine.
// CHECK-LABEL: @saved
// CHECK: return %arg1
func.func @saved(%seed: i64, %stream: i64) -> i64
    attributes {kybos.engine = "sfc64"} {
  %rng = kybos.rng.create %seed, %stream
  %word = kybos.rng.save %rng[1]
  return %word : i64
}
