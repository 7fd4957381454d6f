// The incomplete gamma and beta functions. Each finds the tail on the near side
// of the mean, as a power whose logarithm is held in two floats times a sum
// from BetaTail.cpp.

#include "BetaTail.h"
#include "LogGamma.h"

namespace kybos::ir::math {

using WideBuilder = llvm::function_ref<Wide()>;

/// m - shape - shape log(m / shape), given m - shape and the logarithm.
static Wide deviance(Expr shape, Wide excess, WideBuilder logOfRatio) {
  return eitherWide(
      abs(excess.high) < shape * nearOne,
      [&] { return excess * log1pShortfall(excess / widen(shape)); },
      [&] { return excess - logOfRatio() * shape; });
}

static Expr bySeries(const BetaTail &tail, Expr isComplement, Wide logOfLead) {
  Expr series = tailSeries(tail);
  return either(
      isComplement,
      [&] {
        Expr excess = expm1(logOfLead.high);
        return -excess - (excess + 1) * series;
      },
      [&] { return compose(timesExp(series + 1, logOfLead)); });
}

static Expr byRatio(const BetaTail &tail, Expr isComplement, Wide logOfPower) {
  Expr value = either(
      logOfPower.high > Format(tail.p).pick(-110, -760),
      [&] { return compose(timesExp(tailRatio(tail), logOfPower)); },
      [&] { return tail.p.like(0); });
  return select(isComplement, 1 - value, value);
}

/// The tail or its complement, divided by 2^lift. The builders give the
/// logarithms of the factors that `tailSeries` and `tailRatio` leave out.
static Expr probability(const BetaTail &tail, Expr isComplement, Expr lift,
                        WideBuilder logOfLead, WideBuilder logOfPower) {
  Expr value = either(
      tail.p < 1, [&] { return bySeries(tail, isComplement, logOfLead()); },
      [&] { return byRatio(tail, isComplement, logOfPower()); });
  value = clampMagnitude(value, 1);
  return unlessRare(value, (lift > 0) & ~isZero(value), [&] {
    auto [significand, exponent] = normalize(value);
    return compose({significand, exponent - lift});
  });
}

static Expr isPositiveAndFinite(Expr x) {
  return unsignedLess(toBits(x) - 1, Format(x).infinityBits - 1);
}

/// For positive finite arguments.
static Expr gammaTail(Expr shape, Expr x, bool isUpper) {
  auto [significand, exponent] = normalize(shape);
  Expr raised = signedMax(exponent, lowestShapeExponent(Format(x)));
  Expr a = addToExponent(significand, raised);

  Expr isBelow = (x < a) | (x < 1);
  Expr huge = x.like(0x1p100), z = select(isBelow, x.like(0), x.like(1));
  BetaTail tail{.p = select(isBelow, a, huge),
                .q = select(isBelow, huge, a),
                .z = z,
                .oneMinusZ = 1 - z,
                .qTimesZ = select(isBelow, x, a),
                .distance = abs(a - x),
                .curvature = x};
  Wide logOfX = logOf(x);
  auto logOfLead = [&] { return logOfX * a - logGammaPastOne(a); };
  auto logOfPower = [&] {
    Wide logOfA = logOf(a);
    Wide peak = logGammaPeak(a, logOfA);
    return peak - deviance(a, exactSum(x, -a), [&] { return logOfX - logOfA; });
  };
  return probability(tail, isUpper ? isBelow : ~isBelow,
                     isUpper ? raised - exponent : raised.like(0), logOfLead,
                     logOfPower);
}

static Expr incompleteGamma(Expr a, Expr x, bool isUpper) {
  return either(
      isPositiveAndFinite(a) & isPositiveAndFinite(x),
      [&] { return gammaTail(a, x, isUpper); },
      [&] {
        Expr isAll = isZero(a) | isInf(x), isNone = isZero(x) | isInf(a);
        Expr isUndefined = isNan(a) | isNan(x) | isNegative(a) | isNegative(x) |
                           (isAll & isNone);
        Expr value = select(isUpper ? isNone : isAll, x.like(1), x.like(0));
        return select(isUndefined, x.like(notANumber), value);
      });
}

Expr gammainc(Expr a, Expr x) { return incompleteGamma(a, x, false); }

Expr gammaincc(Expr a, Expr x) { return incompleteGamma(a, x, true); }

namespace {
/// Shapes in a range that is safe to compute with. They give the same
/// probability, but for a factor of 2^lift.
struct Shapes {
  Expr a, b, lift;
};
} // namespace

static Shapes moderate(Expr a, Expr b) {
  Format format(a);
  Scaled first = normalize(a), second = normalize(b);
  int lowest = lowestShapeExponent(format);
  // Only their ratio matters if both are tiny, or if both are huge.
  Expr larger = signedMax(first.exponent, second.exponent);
  Expr smaller = signedMin(first.exponent, second.exponent);
  Expr shift = select(smaller > format.pick(100, 960), larger.like(-2),
                      signedMax(lowest - larger, 0));
  Expr floor = signedMin(larger + shift, 0) + lowest;
  Expr ofB = signedMax(second.exponent + shift, floor);
  return {addToExponent(first.significand,
                        signedMax(first.exponent + shift, floor)),
          addToExponent(second.significand, ofB),
          ofB - (second.exponent + shift)};
}

/// The exact product with an `x` below 1, unless that product is negligible.
static Wide timesFraction(Expr shape, Expr x) {
  Expr isLifted = isTiny(x);
  Expr fraction =
      unlessRare(x, isLifted, [&] { return timesPowerOfTwo(x, 60); });
  Expr factor = select(isLifted, shape * 0x1p-60, shape);
  // Unlike `halves`, rounding leaves an f64 two parts of 26 bits.
  Expr head =
      leadingBits(fromBits(toBits(fraction) + Format(x).pick(1 << 11, 1 << 26)),
                  Format(x).pick(12, 26));
  return exactProduct(factor, fraction, {head, fraction - head});
}

/// For positive finite shapes, and `x` strictly between 0 and 1.
static Expr betaTail(Shapes shapes, Expr x) {
  Expr a = shapes.a, b = shapes.b, one = x.like(1);
  Wide y = orderedSum(one, -x);
  // With huge shapes, the distance from the mean is in the products' last bits.
  Wide ax = timesFraction(a, x), bx = timesFraction(b, x);
  Wide lead = exactSum(ax.high, bx.high);
  Wide distance = exactSum(a, -lead.high) - lead.low - ax.low - bx.low;

  auto belowOne = [&](Expr shape) {
    return select(shape < 1, 1 - shape, x.like(0));
  };
  Expr margin = distance.high + belowOne(a) * y.high;
  Expr isBelow = margin >= belowOne(b) * x;
  BetaTail tail{.p = select(isBelow, a, b),
                .q = select(isBelow, b, a),
                .z = select(isBelow, x, y.high),
                .oneMinusZ = select(isBelow, y.high, x),
                .qTimesZ = select(isBelow, bx.high, a * y.high),
                .distance = abs(distance.high),
                .curvature = lead.high * y.high};
  auto logOfLead = [&] {
    Wide power = logOf(tail.z) * tail.p;
    power = power + logGammaRise(tail.q, tail.p);
    return power - logGammaPastOne(tail.p);
  };
  auto logOfPower = [&] {
    Wide logOfA = logOf(a), logOfB = logOf(b), logOfSum = logOf(exactSum(a, b));
    Wide power = logBetaPeak(a, logOfA, b, logOfB, logOfSum);
    power = power - deviance(a, -distance,
                             [&] { return logOf(x) + logOfSum - logOfA; });
    return power -
           deviance(b, distance, [&] { return logOf(y) + logOfSum - logOfB; });
  };
  return probability(tail, ~isBelow, shapes.lift, logOfLead, logOfPower);
}

Expr betainc(Expr a, Expr b, Expr x) {
  return either(
      isPositiveAndFinite(a) & isPositiveAndFinite(b) & isPositiveAndFinite(x) &
          (x < 1),
      [&] { return betaTail(moderate(a, b), x); },
      [&] {
        Expr isAtZero = isZero(a) | isInf(b), isAtOne = isZero(b) | isInf(a);
        Expr isUndefined = isNan(a) | isNan(b) | isNegative(a) | isNegative(b) |
                           isNegative(x) | ~(x <= 1) | (isZero(a) & isZero(b)) |
                           (isInf(a) & isInf(b));
        Expr isAll = select(isAtZero | ~isAtOne, ~isZero(x), equal(x, 1));
        return select(isUndefined, x.like(notANumber),
                      select(isAll, x.like(1), x.like(0)));
      });
}

} // namespace kybos::ir::math
