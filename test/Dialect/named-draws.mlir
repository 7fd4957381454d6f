// RUN: kybos-opt %s --split-input-file --verify-diagnostics | FileCheck %s
// RUN: kybos-opt %s --split-input-file --verify-diagnostics --kybos-expand-draws \
// RUN:   | FileCheck %s --check-prefix=EXPANDED

// CHECK-LABEL: @named
// CHECK: kybos.rng.draw "gumbel" %{{.*}}, %{{.*}}, %{{.*}} : (f32, f32) -> f32
// CHECK: kybos.rng.draw "standard_cauchy" %{{.*}} : () -> f64
// CHECK: kybos.rng.draw "integers" %{{.*}} : (i8, i8) -> i8
// EXPANDED-LABEL: @named
// EXPANDED: "gumbel: `scale` must be finite and not negative"
// EXPANDED-NOT: kybos.rng.draw
// EXPANDED: return
func.func @named(%seed: i64, %x: f32, %n: i8, %m: i8) -> (f32, f64, i8) {
  %rng = kybos.rng.create %seed, %seed
  %a, %r1 = kybos.rng.draw "gumbel" %rng, %x, %x : (f32, f32) -> f32
  %b, %r2 = kybos.rng.draw "standard_cauchy" %r1 : () -> f64
  %c, %r3 = kybos.rng.draw "integers" %r2, %n, %m : (i8, i8) -> i8
  return %a, %b, %c : f32, f64, i8
}

// -----

func.func @unknown(%rng: !kybos.rng) {
  // expected-error @+1 {{names an unknown distribution 'gauss'; the known ones are bits,}}
  %x, %next = kybos.rng.draw "gauss" %rng : () -> f32
  return
}

// -----

func.func @too_few(%rng: !kybos.rng, %x: f32) {
  // expected-error @+1 {{takes (mu, kappa) for 'vonmises', but has 1}}
  %y, %next = kybos.rng.draw "vonmises" %rng, %x : (f32) -> f32
  return
}

// -----

func.func @narrow_chance(%rng: !kybos.rng, %p: f32) {
  // expected-error @+1 {{needs 'f64' for its parameter 'p', not 'f32'}}
  %k, %next = kybos.rng.draw "geometric" %rng, %p : (f32) -> i64
  return
}
