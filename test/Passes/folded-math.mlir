// RUN: %in-any-order

// The library's last bits differ from glibc's on these arguments. No pass can
// fold @at_run_time, so it gives the library's.
func.func private @functions(%a: f32, %b: f32, %c: f64) -> (f32, f32, f64) {
  %tan = math.tan %a : f32
  %erf = math.erf %b : f32
  %wide = math.tan %c : f64
  return %tan, %erf, %wide : f32, f32, f64
}

kybos.kernel @at_run_time(%item: i64, %a: f32, %b: f32, %c: f64) -> (f32, f32, f64) {
  %y:3 = func.call @functions(%a, %b, %c) : (f32, f32, f64) -> (f32, f32, f64)
  kybos.return %y#0, %y#1, %y#2 : f32, f32, f64
}

kybos.kernel @of_constants(%item: i64) -> (f32, f32, f64) {
  %a = arith.constant 0.7 : f32
  %b = arith.constant 0.3 : f32
  %c = arith.constant 1.3 : f64
  %tan = math.tan %a : f32
  %erf = math.erf %b : f32
  %wide = math.tan %c : f64
  kybos.return %tan, %erf, %wide : f32, f32, f64
}

func.func @main() {
  %n = arith.constant 1 : i64
  %a = arith.constant 0.7 : f32
  %b = arith.constant 0.3 : f32
  %c = arith.constant 1.3 : f64
  // CHECK: run time: [[VALUES:0\.84228[0-9]+ 0\.32862[0-9]+ 3\.60210[0-9]+$]]
  %x:3 = kybos.sum @at_run_time items %n args(%a, %b, %c : f32, f32, f64) -> f64, f64, f64
  kybos.print "run time: {} {} {}" (%x#0, %x#1, %x#2 : f64, f64, f64)

  // CHECK-NEXT: constants: [[VALUES]]{{$}}
  %y:3 = kybos.sum @of_constants items %n -> f64, f64, f64
  kybos.print "constants: {} {} {}" (%y#0, %y#1, %y#2 : f64, f64, f64)

  // CHECK-NEXT: host: [[VALUES]]{{$}}
  %z:3 = func.call @functions(%a, %b, %c) : (f32, f32, f64) -> (f32, f32, f64)
  %tan = arith.extf %z#0 : f32 to f64
  %erf = arith.extf %z#1 : f32 to f64
  kybos.print "host: {} {} {}" (%tan, %erf, %z#2 : f64, f64, f64)
  return
}
