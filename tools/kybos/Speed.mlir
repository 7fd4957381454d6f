// The kernels that `kybos check --speed` times.

func.func private @path(%rng: !kybos.rng) -> f32 {
  %first = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %steps = arith.constant 64 : i32
  %zero = arith.constant 0.0 : f32
  %spot = arith.constant 2.0 : f32
  %drift = arith.constant -0.001171875 : f32
  %shock = arith.constant 0.0625 : f32
  %share = arith.constant 0.015625 : f32
  %last, %total, %end = scf.for %step = %first to %steps step %one
      iter_args(%price = %spot, %sum = %zero, %stream = %rng)
      -> (f32, f32, !kybos.rng) : i32 {
    %z, %rest = kybos.rng.normal %stream : f32
    %move = arith.mulf %shock, %z : f32
    %logReturn = arith.addf %drift, %move : f32
    %growth = math.exp %logReturn : f32
    %newPrice = arith.mulf %price, %growth : f32
    %newSum = arith.addf %sum, %newPrice : f32
    scf.yield %newPrice, %newSum, %rest : f32, f32, !kybos.rng
  }
  %average = arith.mulf %total, %share : f32
  %gain = arith.subf %average, %spot : f32
  %payoff = arith.maximumf %gain, %zero : f32
  return %payoff : f32
}

kybos.kernel @exact(%item: i64, %rng: !kybos.rng) -> f32 {
  %payoff = func.call @path(%rng) : (!kybos.rng) -> f32
  kybos.return %payoff : f32
}

kybos.kernel @fast(%item: i64, %rng: !kybos.rng) -> f32
    attributes {precision = "fast"} {
  %payoff = func.call @path(%rng) : (!kybos.rng) -> f32
  kybos.return %payoff : f32
}

kybos.kernel @tally(%item: i64, %rng: !kybos.rng, %bins: !kybos.tally) {
  %weight, %rest = kybos.rng.uniform %rng : f32
  %count = arith.constant 1000 : i64
  %bin = arith.remui %item, %count : i64
  kybos.tally.add %weight to %bins[%bin] : f32
  kybos.return
}

kybos.kernel @item(%item: i64) -> i64 {
  kybos.return %item : i64
}
