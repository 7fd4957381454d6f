// The one definition of each distribution. DrawOp.td describes the fields.
//
// To add one, write its entry with the next number, run `./dev docs`, and define
// its sampler in lib/Library/Samplers: `sampleLogNormal` for "log_normal". The
// command writes the runtime's table, the Python methods and the manual's tables.

#ifndef KYBOS_DIALECT_DISTRIBUTIONS_TD
#define KYBOS_DIALECT_DISTRIBUTIONS_TD

include "kybos/Dialect/DrawOp.td"

def Kybos_NamedDrawOp
    : Kybos_Op<"rng.draw", [Kybos_ConditionallyPure, Kybos_DrawOpInterface]> {
  let summary = "Draw from the distribution of a given name";
  let description = [{
    The name is that of any distribution, such as "gumbel", and the parameters
    are all of that distribution's, in their order.
    [distributions.md](distributions.md) lists them. A parameter that is out of
    its range fails the launch. The distributions that have ops of their own
    give the same values here.

    ```mlir
    %value, %next = kybos.rng.draw "gumbel" %rng, %loc, %scale : (f32, f32) -> f32
    ```
  }];
  let arguments = (ins StrAttr:$distribution_name, Kybos_Rng:$rng,
                       Variadic<AnyType>:$parameters);
  let results = (outs AnyType:$value, Kybos_Rng:$next);
  let assemblyFormat = [{
    $distribution_name $rng (`,` $parameters^)? attr-dict `:`
    `(` type($parameters) `)` `->` type($value)
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    const Distribution &getDistribution() {
      return ::kybos::getDistribution(getDistributionName());
    }
    bool hasEffects() { return !getParameters().empty(); }
  }];
}

def Kybos_BitsOp : Kybos_DrawOp<"bits", 0, BitSamples, FromWord> {
  let draws = "a word of 32 or 64 random bits";
  let details = "A generator's 32-bit words are those of cuRAND's Philox and "
                "of `std::philox4x32`.";
  let formula = "`v`";
}

def Kybos_UniformOp : Kybos_DrawOp<"uniform", 1, FloatSamples, FromWord> {
  let draws = "a uniform from [low, high)";
  let details = "Rounding never gives `high`, unless it equals `low`.";
  let parameters = [
    DrawParameter<"low", Finite, "the lowest value", default = "0.0">,
    DrawParameter<"high", Finite, "the end of the interval", default = "1.0">];
  let rules = [NotAbove<["low"], ["high"], finiteGap = true>];
  let hasStandardForm = true;
  let standardMethods = [StandardMethod<"random", "a uniform from [0, 1)">];
  let formula = "`x = flush(low + flush(flush(high - low) * U(v)))`, "
                "or `low` unless `x < high`";
}

def Kybos_NormalOp : Kybos_DrawOp<"normal", 2, FloatSamples, FromNormal> {
  let draws = "from a normal distribution";
  let parameters = [
    DrawParameter<"loc", Finite, "the mean", default = "0.0">,
    DrawParameter<"scale", NotNegative, "the standard deviation",
                  default = "1.0">];
  let hasStandardForm = true;
  let formula = "`flush(loc + flush(scale * v))`";
}

def Kybos_ExponentialOp
    : Kybos_DrawOp<"exponential", 3, FloatSamples, FromWord> {
  let draws = "from an exponential distribution";
  let parameters = [
    DrawParameter<"scale", NotNegative, "the mean", default = "1.0">];
  let hasStandardForm = true;
  let formula = "`flush(scale * E(v))`";
}

def Kybos_IntegersOp : Kybos_DrawOp<"integers", 4, RangeSamples, FromWord> {
  let draws = "an integer from [low, high), without bias";
  let parameters = [
    DrawParameter<"low", Finite, "the lowest value">,
    DrawParameter<"high", Finite, "one more than the highest value">];
  let rules = [Below<["low"], ["high"]>];
  let formula = "[below](#integers)";
}

def Kybos_BernoulliOp : Kybos_DrawOp<"bernoulli", 5, TruthSamples, FromDigit> {
  let draws = "true or false";
  let details = "The chance is exactly `p`, however small that is.";
  let parameters = [
    DrawParameter<"p", Probability, "the chance of true", default = "0.5">];
  let formula = "[below](#bernoulli)";
}

def Kybos_GammaOp : Kybos_DrawOp<"gamma", 6, FloatSamples, FromSubstream> {
  let draws = "from a gamma distribution";
  let details = "Its mean is `shape * scale`.";
  let parameters = [
    DrawParameter<"shape", NotNegative, "the shape, often written k">,
    DrawParameter<"scale", NotNegative, "the scale, which is 1 over the rate",
                  default = "1.0">];
  let formula = "[below](#gamma-and-beta)";
}

def Kybos_BetaOp : Kybos_DrawOp<"beta", 7, FloatSamples, FromSubstream> {
  let draws = "from a beta distribution";
  let details = "Its mean is `a / (a + b)`.";
  let parameters = [
    DrawParameter<"a", Positive, "the shape that draws samples towards 1">,
    DrawParameter<"b", Positive, "the shape that draws samples towards 0">];
  let formula = "[below](#gamma-and-beta)";
}

// A sample around such a mean still fits an i64.
def PoissonMean : Domain<"[0, 0x1p62]", "from 0 to 2^62">;

def Kybos_PoissonOp : Kybos_DrawOp<"poisson", 8, CountSamples, FromSubstream> {
  let draws = "a count from a Poisson distribution";
  let details = "It is computed in f64.";
  let parameters = [
    DrawParameter<"lam", PoissonMean, "the mean", default = "1.0">];
  let formula = "[below](#poisson-and-binomial)";
}

def Kybos_BinomialOp
    : Kybos_DrawOp<"binomial", 9, CountSamples, FromSubstream> {
  let draws = "the count of successes in `n` trials";
  let details = "It is computed in f64.";
  let parameters = [
    DrawParameter<"n", ZeroOrMore, "the number of trials", type = "i64">,
    DrawParameter<"p", Probability, "each trial's chance of success">];
  let formula = "[below](#poisson-and-binomial)";
}

#endif // KYBOS_DIALECT_DISTRIBUTIONS_TD
