kybos.kernel @scale(%item: i64, %factor: f32) -> f32 {
  %x = arith.sitofp %item : i64 to f32
  %y = arith.mulf %x, %factor : f32
  kybos.return %y : f32
}

func.func @main(%count: i64, %factor: f32 {kybos.default = 0.5 : f32}) {
  %sum = kybos.sum @scale items %count args(%factor : f32) -> f64
  kybos.print "sum {}" (%sum : f64)
  return
}
