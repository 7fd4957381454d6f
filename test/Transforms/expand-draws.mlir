// RUN: kybos-opt %s --kybos-expand-draws --canonicalize --cse \
// RUN:   | FileCheck %s --implicit-check-not=kybos.rng --implicit-check-not=kybos.philox

// Draws share a block, and one that is unused still takes its word.
// CHECK-LABEL: @shares_a_block
// CHECK: %[[FIRST:.*]], %{{.*}}, %[[THIRD:.*]], %{{.*}} = kybos.philox %arg0, %arg1, %c0
// CHECK-NEXT: return %[[FIRST]], %[[THIRD]]
func.func @shares_a_block(%seed: i64, %stream: i64) -> (i32, i32) {
  %r0 = kybos.rng.create %seed, %stream
  %first, %r1 = kybos.rng.bits %r0 : i32
  %unused, %r2 = kybos.rng.uniform %r1 : f32
  %third, %r3 = kybos.rng.bits %r2 : i32
  return %first, %third : i32, i32
}

// CHECK-LABEL: @an_unused_draw_checks_its_parameters
// CHECK: kybos.check {{.*}}"exponential: `scale` must be finite and not negative" kind value
func.func @an_unused_draw_checks_its_parameters(%seed: i64, %scale: f32) {
  %rng = kybos.rng.create %seed, %seed
  %unused, %next = kybos.rng.exponential %rng, %scale : f32
  return
}

// CHECK-LABEL: @one_coin_needs_no_block_of_its_own
// CHECK: kybos.shared_digit %arg0, %arg1
func.func @one_coin_needs_no_block_of_its_own(%seed: i64, %stream: i64) -> i1 {
  %half = arith.constant 0.5 : f32
  %rng = kybos.rng.create %seed, %stream
  %coin, %next = kybos.rng.bernoulli %rng, %half : f32 -> i1
  return %coin : i1
}
