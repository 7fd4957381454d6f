// RUN: kybos-opt %s --kybos-import-arithmetic | FileCheck %s --check-prefix=IR \
// RUN:   --implicit-check-not=' index.' --implicit-check-not=fastmath
// RUN: %run-everywhere

// IR: arith.divsi
// IR: math.sqrt
// IR: math.sin
// IR: math.cos
func.func @main(%seven: i64 {kybos.default = -7 : i64}) {
  %a = index.casts %seven : i64 to index
  %b = index.constant 2
  %0 = index.divs %a, %b
  %1 = index.floordivs %a, %b
  %2 = index.ceildivs %a, %b
  %3 = index.rems %a, %b
  %4 = index.maxs %a, %b
  %5 = index.maxu %a, %b
  %6 = index.mins %a, %b
  %7 = index.minu %a, %b
  // CHECK: -3 -4 -3 -1 2 -7 -7 2
  kybos.print "{} {} {} {} {} {} {} {}" (%0, %1, %2, %3, %4, %5, %6, %7
      : index, index, index, index, index, index, index, index)
  %8 = index.shl %a, %b
  %9 = index.shrs %a, %b
  %10 = index.shru %a, %b
  %11 = index.divu %a, %b
  %12 = index.ceildivu %a, %b
  // CHECK-NEXT: -28 -2 4611686018427387902 9223372036854775804 9223372036854775805
  kybos.print "{} {} {} {} {}" (%8, %9, %10, %11, %12 : index, index, index, index, index)
  %13 = index.and %a, %b
  %14 = index.or %a, %b
  %15 = index.xor %b, %b
  %16 = index.sizeof
  %17 = math.ctpop %a : index
  %true = index.bool.constant true
  %18 = arith.extui %true : i1 to i32
  %19 = ub.poison : i32
  // CHECK-NEXT: 0 -5 0 64 62 1 0
  kybos.print "{} {} {} {} {} {} {}" (%13, %14, %15, %16, %17, %18, %19
      : index, index, index, index, index, i32, i32)

  %x = arith.constant 0.25 : f32
  %low = arith.constant 0.5 : f32
  %root = math.rsqrt %x fastmath<afn> : f32
  %clamped = math.clampf %x to [%low, %root] : f32
  %sin, %cos = math.sincos %x : f32
  %power = math.fpowi %x, %seven : f32, i64
  // CHECK-NEXT: 2 0.5 0.24740 0.96891 16384
  kybos.print "{} {} {:.5f} {:.5f} {}" (%root, %clamped, %sin, %cos, %power
      : f32, f32, f32, f32, f32)
  return
}
