// The one definition of each distribution. DrawOp.td describes the fields.
//
// To add one, write its entry with the next number, run `./dev docs`, and define
// its sampler in lib/Library/Samplers: `sampleStandardT` for "standard_t". The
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
    functional-type($parameters, $value)
  }];
  let hasVerifier = 1;
  let extraClassDefinition = [{
    ::llvm::LogicalResult $cppClass::verify() {
      return verifyDraw(*this, getDistributionName(), getValue().getType(),
                        getParameters().getTypes());
    }
  }];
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
  let standardMethods = [StandardMethod<"standard_normal",
                                        "from a normal with mean 0 and scale 1">];
  let formula = "`flush(loc + flush(scale * v))`";
}

def Kybos_ExponentialOp
    : Kybos_DrawOp<"exponential", 3, FloatSamples, FromWord> {
  let draws = "from an exponential distribution";
  let parameters = [
    DrawParameter<"scale", NotNegative, "the mean", default = "1.0">];
  let hasStandardForm = true;
  let standardMethods = [
    StandardMethod<"standard_exponential", "from an exponential with mean 1",
                   algorithms = ["zig", "inv"]>];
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
  let standardMethods = [StandardMethod<"standard_gamma",
                                        "from a gamma distribution of scale 1">];
  let formula = "[below](#gamma-and-beta)";
}

def Kybos_BetaOp : Kybos_DrawOp<"beta", 7, FloatSamples, FromSubstream> {
  let draws = "from a beta distribution";
  let details = "Its mean is `a / (a + b)`.";
  let parameters = [
    DrawParameter<"a", Positive, "the shape that draws values towards 1">,
    DrawParameter<"b", Positive, "the shape that draws values towards 0">];
  let formula = "[below](#gamma-and-beta)";
}

// A value around such a mean still fits an i64.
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

// The entries from here on are drawn with kybos.rng.draw, and their formulas
// are in the notation of docs/distributions.md.

defvar location = DrawParameter<"loc", Finite, "the mode", default = "0.0">;
defvar spread = DrawParameter<"scale", NotNegative, "the scale", default = "1.0">;

def Lognormal : Kybos_Distribution<"lognormal", 10, FloatSamples, FromNormal> {
  let draws = "the exponential of a normal";
  let parameters = [
    DrawParameter<"mean", Finite, "the normal's mean", default = "0.0">,
    DrawParameter<"sigma", NotNegative, "the normal's standard deviation",
                  default = "1.0">];
  let formula = "`positive(exp(mean + flush(sigma * v)))`";
}

def Gumbel : Kybos_Distribution<"gumbel", 11, FloatSamples, FromWord> {
  let draws = "from a Gumbel distribution of maxima";
  let parameters = [location, spread];
  let formula = "`place(e(X(~v)))`";
}

def Laplace : Kybos_Distribution<"laplace", 12, FloatSamples, FromWord> {
  let draws = "from a Laplace, or double exponential, distribution";
  let parameters = [location, spread];
  let formula = "`place(sign(v) * e(2 * t(v)))`";
}

def Logistic : Kybos_Distribution<"logistic", 13, FloatSamples, FromWord> {
  let draws = "from a logistic distribution";
  let parameters = [location, spread];
  let formula = "`place(sign(v) * -e((1 - t(v)) / t(v)))`";
}

def Pareto : Kybos_Distribution<"pareto", 14, FloatSamples, FromWord> {
  let draws = "from a Lomax, or Pareto II, distribution";
  let details = "Adding 1 gives the classical Pareto distribution.";
  let parameters = [DrawParameter<"a", Positive, "the power of the tail">];
  let formula = "`finite(expm1(flush(X(v) / a)))`";
}

def Power : Kybos_Distribution<"power", 15, FloatSamples, FromWord> {
  let draws = "from [0, 1] with the density `a * x**(a - 1)`";
  let parameters = [DrawParameter<"a", Positive, "the shape">];
  let formula = "`flush(exp(-(X(~v) / a)))`";
}

def Rayleigh : Kybos_Distribution<"rayleigh", 16, FloatSamples, FromWord> {
  let draws = "from a Rayleigh distribution";
  let parameters = [
    DrawParameter<"scale", NotNegative, "the mode", default = "1.0">];
  let formula = "`finite(scale * sqrt(2 * X(v)))`";
}

def Weibull : Kybos_Distribution<"weibull", 17, FloatSamples, FromWord> {
  let draws = "from a Weibull distribution of scale 1";
  let parameters = [DrawParameter<"a", NotNegative, "the shape">];
  let formula = "`positive(exp(-e(X(v)) / a))`, or 0 if `a` is";
}

def Triangular : Kybos_Distribution<"triangular", 18, FloatSamples, FromWord> {
  let draws = "from a triangular distribution";
  let parameters = [
    DrawParameter<"left", Finite, "the lowest value">,
    DrawParameter<"mode", Finite, "the peak">,
    DrawParameter<"right", Finite, "the highest value">];
  let rules = [NotAbove<["left"], ["mode"]>, NotAbove<["mode"], ["right"]>,
               Below<["left"], ["right"], finiteGap = true>];
  let formula = "[below](#triangular)";
}

def StandardCauchy
    : Kybos_Distribution<"standard_cauchy", 19, FloatSamples, FromWord> {
  let draws = "from a Cauchy distribution with mode 0 and scale 1";
  let formula = "`cauchy(v)`, [below](#angles)";
}

defvar degrees = DrawParameter<"df", Positive, "the degrees of freedom">;
defvar upperDegrees =
    DrawParameter<"dfnum", Positive, "the numerator's degrees of freedom">;
defvar lowerDegrees =
    DrawParameter<"dfden", Positive, "the denominator's degrees of freedom">;
defvar noncentrality = DrawParameter<"nonc", NotNegative, "the noncentrality">;

def StandardT
    : Kybos_Distribution<"standard_t", 20, FloatSamples, FromSubstream> {
  let draws = "from Student's t distribution";
  let parameters = [degrees];
  let formula = "[below](#angles)";
}

def VonMises : Kybos_Distribution<"vonmises", 21, FloatSamples, FromSubstream> {
  let draws = "an angle in [-pi, pi] from a von Mises distribution";
  let parameters = [
    DrawParameter<"mu", Finite, "the mode">,
    DrawParameter<"kappa", NotNegative, "the concentration">];
  let formula = "[below](#angles)";
}

def Wald : Kybos_Distribution<"wald", 22, FloatSamples, FromSubstream> {
  let draws = "from a Wald, or inverse Gaussian, distribution";
  let details = "Its variance is `mean**3 / scale`.";
  let parameters = [
    DrawParameter<"mean", Positive, "the mean">,
    DrawParameter<"scale", Positive, "the shape, often written lambda">];
  let formula = "[below](#wald)";
}

def LogGamma : Kybos_Distribution<"loggamma", 23, FloatSamples, FromSubstream> {
  let draws = "the logarithm of a standard gamma variate";
  let details = "It does not underflow at a small shape.";
  let parameters = [DrawParameter<"shape", Positive, "the shape">];
  let formula = "[below](#chi-squares)";
}

def ChiSquare
    : Kybos_Distribution<"chisquare", 24, FloatSamples, FromSubstream> {
  let draws = "from a chi-square distribution";
  let parameters = [degrees];
  let formula = "[below](#chi-squares)";
}

def NoncentralChiSquare : Kybos_Distribution<"noncentral_chisquare", 25,
                                             FloatSamples, FromSubstream> {
  let draws = "from a noncentral chi-square distribution";
  let details = "Its mean is `df + nonc`.";
  let parameters = [degrees, noncentrality];
  let formula = "[below](#chi-squares)";
}

def FisherF : Kybos_Distribution<"f", 26, FloatSamples, FromSubstream> {
  let draws = "from an F distribution";
  let parameters = [upperDegrees, lowerDegrees];
  let formula = "[below](#chi-squares)";
}

def NoncentralF
    : Kybos_Distribution<"noncentral_f", 27, FloatSamples, FromSubstream> {
  let draws = "from a noncentral F distribution";
  let parameters = [upperDegrees, lowerDegrees, noncentrality];
  let formula = "[below](#chi-squares)";
}

def PositiveChance : Domain<"(0, 1]", "above 0 and at most 1">;
defvar chanceOfSuccess =
    DrawParameter<"p", PositiveChance, "each trial's chance of success">;

def Geometric : Kybos_Distribution<"geometric", 28, CountSamples, FromWord> {
  let draws = "the count of trials up to and including the first success";
  let parameters = [chanceOfSuccess];
  let formula = "`count(X(v) * (1 / -log1p(-p)), 1)`";
}

def ChanceBelowOne : Domain<"[0, 1)", "at least 0 and below 1">;

def LogSeries
    : Kybos_Distribution<"logseries", 29, CountSamples, FromSubstream> {
  let draws = "a count `k` from 1 on, with a chance in proportion to `p**k / k`";
  let parameters = [DrawParameter<"p", ChanceBelowOne, "the shape">];
  let formula = "[below](#unbounded-counts)";
}

def NegativeBinomial
    : Kybos_Distribution<"negative_binomial", 30, CountSamples, FromSubstream> {
  let draws = "the count of failures before `n` successes";
  let details = "`n` need not be whole.";
  let parameters = [DrawParameter<"n", Positive, "the number of successes">,
                    chanceOfSuccess];
  let formula = "[below](#unbounded-counts)";
}

def AboveOne : Domain<"(1, inf)", "finite and above 1">;

def Zipf : Kybos_Distribution<"zipf", 31, CountSamples, FromSubstream> {
  let draws = "a count `k` from 1 on, with a chance in proportion to `k**-a`";
  let details = "As in NumPy, the distribution ends at the largest i64.";
  let parameters = [DrawParameter<"a", AboveOne, "the power">];
  let formula = "[below](#unbounded-counts)";
}

def UrnSize : Domain<"[0, 1e9)", "at least 0 and below 10^9">;

def Hypergeometric
    : Kybos_Distribution<"hypergeometric", 32, CountSamples, FromSubstream> {
  let draws = "the count of good items among those taken without replacement";
  let parameters = [
    DrawParameter<"ngood", UrnSize, "the number of good items", type = "i64">,
    DrawParameter<"nbad", UrnSize, "the number of others", type = "i64">,
    DrawParameter<"nsample", ZeroOrMore, "the number of items that are taken",
                  type = "i64">];
  let rules = [NotAbove<["nsample"], ["ngood", "nbad"]>];
  let formula = "[below](#hypergeometric)";
}

def NotNan : Domain<"[-inf, inf]", "a number or infinite">;

def TruncatedNormal
    : Kybos_Distribution<"truncated_normal", 33, FloatSamples, FromWord> {
  let draws = "from a normal distribution that is cut to [low, high]";
  let details = "The bounds are those of the value, and are not in units of "
                "`scale` as SciPy's are. They may lie any distance into a tail.";
  let parameters = [
    DrawParameter<"low", NotNan, "the lowest value">,
    DrawParameter<"high", NotNan, "the highest value">,
    DrawParameter<"loc", Finite, "the mean before the cut", default = "0.0">,
    DrawParameter<"scale", Positive, "the standard deviation before the cut",
                  default = "1.0">];
  let rules = [Below<["low"], ["high"]>];
  let formula = "[below](#truncated-normal)";
}

#endif // KYBOS_DIALECT_DISTRIBUTIONS_TD
