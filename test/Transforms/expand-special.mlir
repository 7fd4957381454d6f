// RUN: kybos-opt %s | kybos-opt | FileCheck %s --check-prefix=PARSED
// RUN: kybos-opt %s --kybos-expand-math | FileCheck %s \
// RUN:   --implicit-check-not=kybos.special --implicit-check-not=f64

// Every special function expands to portable ops, and f32 needs no f64.
// CHECK-LABEL: @unary
// CHECK: kybos.return
// PARSED: kybos.special.ndtr %{{.*}} : f32
kybos.kernel @unary(%item: i64, %x: f32) -> f32 {
  %0 = kybos.special.ndtr %x : f32
  %1 = kybos.special.log_ndtr %0 : f32
  %2 = kybos.special.ndtri %1 : f32
  %3 = kybos.special.erfinv %2 : f32
  %4 = kybos.special.erfcinv %3 : f32
  %5 = kybos.special.erfcx %4 : f32
  %6 = kybos.special.gamma %5 : f32
  %7 = kybos.special.gammaln %6 : f32
  %8 = kybos.special.digamma %7 : f32
  %9 = kybos.special.expit %8 : f32
  %10 = kybos.special.logit %9 : f32
  %11 = kybos.special.i0 %10 : f32
  %12 = kybos.special.i0e %11 : f32
  %13 = kybos.special.i1 %12 : f32
  %14 = kybos.special.i1e %13 : f32
  kybos.return %14 : f32
}

// The incomplete functions read the nodes of their quadrature in a loop.
// CHECK-LABEL: @others
// CHECK: scf.while
// CHECK: kybos.lookup {{.*}} : tensor<16xf32>
// PARSED: kybos.special.betainc %{{.*}}, %{{.*}}, %{{.*}} : f32
kybos.kernel @others(%item: i64, %x: f32, %y: f32) -> f32 {
  %0 = kybos.special.betaln %x, %y : f32
  %1 = kybos.special.xlogy %0, %y : f32
  %2 = kybos.special.logaddexp %1, %y : f32
  %3 = kybos.special.gammainc %2, %y : f32
  %4 = kybos.special.gammaincc %3, %y : f32
  %5 = kybos.special.betainc %x, %y, %4 : f32
  kybos.return %5 : f32
}
