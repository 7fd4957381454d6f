// Prices the seven continuously averaged Asian calls in table 3 of V. Linetsky,
// "Spectral Expansions for Asian (Average Price) Options" (2004).
//
//     kybos run examples/asian_option.mlir [PATHS [STEPS [SEED]]]
//
// The trapezoidal rule's bias falls with the square of the step count. Scaled
// from runs of 4 and 8 steps, at 64 it is below a tenth of the standard error of
// 10^7 paths.

// Spot, interest rate, volatility, years and the published price. The strike is 2.
memref.global "private" constant @cases : memref<7x5xf64> = dense<[
  [2.0, 0.02,   0.10, 1.0, 0.0559860415],
  [2.0, 0.18,   0.30, 1.0, 0.2183875466],
  [2.0, 0.0125, 0.25, 2.0, 0.1722687410],
  [1.9, 0.05,   0.50, 1.0, 0.1931737903],
  [2.0, 0.05,   0.50, 1.0, 0.2464156905],
  [2.1, 0.05,   0.50, 1.0, 0.3062203648],
  [2.0, 0.05,   0.50, 2.0, 0.3500952190]]>

// The payoff of one path of geometric Brownian motion. The drift and the shock
// are those of one step.
kybos.kernel @payoff(%path: i64, %rng: !kybos.rng, %spot: f32, %strike: f32,
                     %drift: f32, %shock: f32, %steps: i32) -> f32 {
  %first = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %zero = arith.constant 0.0 : f32
  %half = arith.constant 0.5 : f32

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

  // The trapezoidal rule gives the first and the last price half a weight each.
  %ends = arith.subf %spot, %last : f32
  %halfEnds = arith.mulf %half, %ends : f32
  %area = arith.addf %total, %halfEnds : f32
  %count = arith.sitofp %steps : i32 to f32
  %average = arith.divf %area, %count : f32
  %gain = arith.subf %average, %strike : f32
  %payoff = arith.maximumf %gain, %zero : f32
  kybos.return %payoff : f32
}

// The discounted mean payoff and its standard error.
func.func private @price(%spot: f64, %rate: f64, %volatility: f64, %years: f64,
                         %paths: i64, %steps: i32,
                         %generator: !kybos.generator) -> (f64, f64) {
  %half = arith.constant 0.5 : f64
  %count = arith.sitofp %steps : i32 to f64
  %dt = arith.divf %years, %count : f64
  %variance = arith.mulf %volatility, %volatility : f64
  %convexity = arith.mulf %half, %variance : f64
  %logRate = arith.subf %rate, %convexity : f64
  %drift = arith.mulf %logRate, %dt : f64
  %rootDt = math.sqrt %dt : f64
  %shock = arith.mulf %volatility, %rootDt : f64

  %strike = arith.constant 2.0 : f32
  %spot32 = arith.truncf %spot : f64 to f32
  %drift32 = arith.truncf %drift : f64 to f32
  %shock32 = arith.truncf %shock : f64 to f32
  %mean, %stderr = kybos.mean @payoff items %paths using %generator
      args(%spot32, %strike, %drift32, %shock32, %steps : f32, f32, f32, f32, i32)
      -> f64, f64

  %interest = arith.mulf %rate, %years : f64
  %growth = math.exp %interest : f64
  %price = arith.divf %mean, %growth : f64
  %error = arith.divf %stderr, %growth : f64
  return %price, %error : f64, f64
}

func.func @main(%paths: i64 {kybos.default = 10000000 : i64},
                %steps: i32 {kybos.default = 64 : i32},
                %seed: i64 {kybos.unsigned, kybos.default = 2004 : i64}) {
  %noSteps = arith.constant 0 : i32
  %hasSteps = arith.cmpi sgt, %steps, %noSteps : i32
  kybos.check %hasSteps, "a path needs at least one step" kind value

  %generator = kybos.generator.create %seed
  %cases = memref.get_global @cases : memref<7x5xf64>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %caseCount = memref.dim %cases, %c0 : memref<7x5xf64>

  kybos.print "spot  rate    vol   years  estimate    std error   published   estimate's bits"
  scf.for %case = %c0 to %caseCount step %c1 {
    %spot = memref.load %cases[%case, %c0] : memref<7x5xf64>
    %rate = memref.load %cases[%case, %c1] : memref<7x5xf64>
    %volatility = memref.load %cases[%case, %c2] : memref<7x5xf64>
    %years = memref.load %cases[%case, %c3] : memref<7x5xf64>
    %published = memref.load %cases[%case, %c4] : memref<7x5xf64>
    %price, %error = func.call @price(%spot, %rate, %volatility, %years, %paths, %steps, %generator)
        : (f64, f64, f64, f64, i64, i32, !kybos.generator) -> (f64, f64)
    kybos.print "{:.1f}   {:.4f}  {:.2f}  {:.0f}      {:.8f}  {:.8f}  {:.8f}  {:x}"
        (%spot, %rate, %volatility, %years, %price, %error, %published, %price
         : f64, f64, f64, f64, f64, f64, f64, f64)
  }
  return
}
