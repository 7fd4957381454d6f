// RUN: kybos run %s -1 0.1 true | FileCheck %s --match-full-lines

func.func @main(%k: i32, %x: f32, %b: i1) {
  // CHECK: -1 4294967295 ffffffff
  kybos.print "{} {:u} {:x}" (%k, %k, %k : i32, i32, i32)
  // CHECK-NEXT: 0.1 0.100000001 1.00e-01 3dcccccd
  kybos.print "{} {:.9f} {:.2e} {:x}" (%x, %x, %x, %x : f32, f32, f32, f32)
  // CHECK-NEXT: {true} 100%
  kybos.print "{{{}}} 100%" (%b : i1)
  return
}
