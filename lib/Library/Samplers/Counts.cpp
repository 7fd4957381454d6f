// Poisson and binomial counts: by inversion for a small mean, and otherwise by
// W. Hörmann's transformed rejection (PTRS and BTRS, both 1993).

#include "Counts.h"

#include "kybos/Library/Math.h"
#include "kybos/Library/RareBranches.h"

#include <numbers>

using namespace mlir;

namespace kybos::ir {

/// The rejection methods' constants hold from this mean on.
static constexpr double smallestRejectingMean = 10;

/// log(n!) less Stirling's approximation of it, for n from 1 to 15.
static constexpr std::array<double, 15> stirlingErrors{
    0.08106146679532726,  0.0413406959554093,    0.02767792568499834,
    0.020790672103765093, 0.016644691189821193,  0.013876128823070748,
    0.01189670994589177,  0.010411265261972096,  0.009255462182712733,
    0.00833056343336287,  0.007573675487951841,  0.00694284010720953,
    0.006408994188004207, 0.0059513701127588475, 0.005554733551962801};

std::array<Expr, 2> drawUniforms(StreamExpr stream, Expr round) {
  Exprs words = readVariates(Family::Word64, stream.block(round));
  return {standardUniform(words[0]), standardUniform(words[1])};
}

Expr invertCount(StreamExpr stream, Expr massAtZero,
                 function_ref<Expr(Expr)> ratio, Expr cutoff) {
  Expr uniform = drawUniforms(stream, stream.seed.like(0))[0];
  Expr count = repeatInPhases(
      uniform.builder(),
      {intConstant(uniform.builder(), 32, 0), uniform, massAtZero},
      [&](ArrayRef<Expr> state) {
        Expr next = state[2] * ratio(toFloat(state[0], uniform.type()));
        // Rounding may leave some of the uniform over when the masses run out.
        return std::pair((state[1] >= state[2]) & (next > cutoff),
                         Exprs{state[0], state[1] - state[2], next});
      },
      [](ArrayRef<Expr> state) -> Exprs {
        return {state[0] + 1, state[1], state[2]};
      })[0];
  return resizeUnsigned(count, 64);
}

Expr stirlingError(Expr n) {
  Expr inverse = 1 / n, square = inverse * inverse;
  Expr series = n.like(1.0 / 1188);
  for (double term : {1.0 / 1680, 1.0 / 1260, 1.0 / 360, 1.0 / 12})
    series = term - square * series;
  Expr isSmall = (n >= 1) & (n <= stirlingErrors.size());
  return math::unlessRare(series * inverse, isSmall, [&] {
    auto table = DenseElementsAttr::get(
        RankedTensorType::get({stirlingErrors.size()}, n.type()),
        ArrayRef<double>(stirlingErrors));
    Expr index = toInteger(select(isSmall, n - 1, n.like(0)), 32);
    return lookup(table, resizeUnsigned(index, 64));
  });
}

Expr logWeight(Expr count, Expr excess, Expr mean) {
  Expr beyond = excess + 1;
  Expr main = beyond - (count + 0.5) * math::log1p(beyond * (1 / mean));
  return main - stirlingError(count + 1);
}

namespace {

/// A number that is at most `error` from the one that it stands for.
struct Rough {
  Expr value;
  Expr error;

  Rough operator+(Rough other) const {
    return {value + other.value, error + other.error};
  }
  Rough operator-(Rough other) const {
    return {value - other.value, error + other.error};
  }
};

/// `logWeight` for a mean of 10 or more, in a third of the operations. It takes
/// four terms of log(1 + x) = 2 atanh(s), and one of Stirling's error.
Rough roughLogWeight(Expr count, Expr excess, Expr mean) {
  Expr beyond = excess + 1, s = beyond / (2 * mean + beyond);
  Expr square = s * s, fourth = square * square, leading = (2 * count + 1) * s;
  Expr series = (1 + square * (1.0 / 3)) + fourth * (0.2 + square * (1.0 / 7));
  // While s^2 is below a half, the other terms are less than twice their first.
  // The count is then at least 1, so Stirling's next term is below 2^-11.
  Expr error =
      math::abs(leading) * (fourth * fourth * (2.0 / 9) + 0x1p-48) + 0x1p-11;
  return {(beyond - leading * series) - (1.0 / 12) / (count + 1),
          select(square < 0.5, error, error.like(math::infinity))};
}

/// A count is the mean's whole part and a step from it, both floats: their sum
/// may be too large for one.
struct Hat {
  explicit Hat(Expr mean) : whole(math::floor(mean)), fraction(mean - whole) {}

  Expr whole;
  Expr fraction;
  Expr a;
  Expr b;
  double shift = 0;
  /// A point below this, and away from the edges, is under the mass.
  Expr floorHeight;
  Expr scale;
  Expr highestStep;
};

} // namespace

/// `logMass` takes a step, and is on the hat's scale. It is computed only where
/// its rough form leaves a doubt.
static Expr reject(StreamExpr stream, const Hat &hat,
                   function_ref<Expr(Expr)> logMass,
                   function_ref<Rough(Expr)> roughLogMass) {
  // Hundreds of standard deviations at the largest mean.
  constexpr double longestStep = 0x1p40;
  Expr rejected = hat.a.like(2 * longestStep);
  Expr step = repeatUntilAccepted(rejected, [&](Expr round) {
    std::array<Expr, 2> uniforms = drawUniforms(stream, round);
    Expr u = (uniforms[0] - 0.5) + 0x1p-54, height = 1 - uniforms[1];
    Expr margin = 0.5 - math::abs(u), inverse = 1 / margin;
    Expr proposal = math::floor((2 * hat.a * inverse + hat.b) * u +
                                (hat.fraction + hat.shift));
    auto test = [&] {
      Expr isOutside = (proposal < -hat.whole) | (proposal > hat.highestStep) |
                       (math::abs(proposal) > longestStep);
      // Lanes that are outside must not send the vector down a rare path.
      Expr safe = select(isOutside, proposal.like(0), proposal);
      Expr level = height * hat.scale / (hat.a * (inverse * inverse) + hat.b);
      Rough mass = roughLogMass(safe);
      RoughLogarithm rough =
          roughLogarithmBeside(level, mass.value, mass.error);
      return unlessUnlucky(
          select(isOutside | (rough.value > mass.value), rejected, proposal),
          rough.isInDoubt, [&] {
            Expr isAbove = -math::negatedLog(level, 0) > logMass(safe);
            return select(isOutside | isAbove, rejected, proposal);
          });
    };
    return math::unlessRare(proposal,
                            (margin < 0.07) | (height > hat.floorHeight), test);
  });
  return toIntegerOrZero(hat.whole, 64) + toIntegerOrZero(step, 64);
}

Expr drawPoisson(Expr mean, StreamExpr stream) {
  auto small = [&] {
    return invertCount(
        stream, math::exp(-mean), [&](Expr k) { return mean * (1 / (k + 1)); },
        mean.like(negligibleMass));
  };
  auto large = [&] {
    Hat hat(mean);
    Expr deviation = squareRoot(mean);
    hat.b = 0.931 + 2.53 * deviation;
    hat.a = 0.02483 * hat.b - 0.059;
    hat.shift = 0.43;
    hat.floorHeight = 0.9277 - 3.6224 / (hat.b - 2);
    hat.scale = (1.1239 + 1.1328 / (hat.b - 3.4)) *
                (deviation * std::sqrt(2 * std::numbers::pi));
    hat.highestStep = mean.like(math::infinity);
    auto logMass = [&](auto weigh) {
      return [&, weigh](Expr step) {
        return weigh(hat.whole + step, step - hat.fraction, mean);
      };
    };
    return reject(stream, hat, logMass(logWeight), logMass(roughLogWeight));
  };
  return math::either(mean >= smallestRejectingMean, large, small);
}

Expr samplePoisson(const SampleInputs &inputs) {
  Expr mean = flush(inputs.parameters[0]);
  return drawPoisson(mean, inputs.substream());
}

Expr sampleBinomial(const SampleInputs &inputs) {
  Expr chance = flush(inputs.parameters[1]), isFlipped = chance > 0.5;
  Expr p = select(isFlipped, 1 - chance, chance);
  Expr n = toFloat(inputs.parameters[0], p.type()), mean = n * p;
  StreamExpr stream = inputs.substream();
  auto small = [&] {
    Expr odds = p / (1 - p);
    return invertCount(
        stream, math::exp(n * math::log1p(-p)),
        [&](Expr k) { return (n - k) * odds * (1 / (k + 1)); },
        mean.like(negligibleMass));
  };
  auto large = [&] {
    Hat hat(mean);
    Expr deviation = squareRoot(mean * (1 - p));
    hat.b = 1.15 + 2.53 * deviation;
    hat.a = (0.0248 * hat.b - 0.0873) + 0.01 * p;
    hat.shift = 0.5;
    hat.floorHeight = 0.92 - 4.2 / hat.b;
    hat.scale = (2.83 + 5.1 / hat.b) * deviation;
    hat.highestStep = n - hat.whole;
    // The mass is a constant times those of two Poisson counts with sum n.
    auto logMass = [&](auto weigh, Expr step) {
      Expr excess = step - hat.fraction;
      auto successes = weigh(hat.whole + step, excess, mean);
      return successes + weigh(hat.highestStep - step, -excess, n - mean);
    };
    Expr mode = math::floor(hat.fraction + p);
    Rough atMode = logMass(roughLogWeight, mode);
    return reject(
        stream, hat,
        [&](Expr step) {
          Expr exactlyAtMode = logMass(logWeight, mode);
          return logMass(logWeight, step) - exactlyAtMode;
        },
        [&](Expr step) { return logMass(roughLogWeight, step) - atMode; });
  };
  Expr count = math::either(mean >= smallestRejectingMean, large, small);
  return select(isFlipped, inputs.parameters[0] - count, count);
}

} // namespace kybos::ir
