#include "Inversion.h"

#include <cfloat>

namespace kybos::ir {

using math::Format;

static Expr distanceToEnd(Expr word) {
  Expr folded = select(word < 0, ~word, word);
  Format format(word);
  if (format.isSingle)
    return toFloat(folded | 1, word.builder().getF32Type()) * 0x1p-32;
  return fromBits((folded >> 11) | format.bitsOf(0.5)) - (0.5 - 0x1p-54);
}

OpenUniform::OpenUniform(Expr word)
    : isUpper(word < 0), tail(distanceToEnd(word)) {}

static Expr negatedLogOfEither(Expr isLarge, Expr p, Expr complement) {
  Expr rounded = 1 - p;
  Expr lost = select(isLarge, p.like(0), (1 - rounded) - p);
  return math::negatedLog(select(isLarge, complement, rounded), 0) - lost;
}

Expr OpenUniform::exponential() const {
  return negatedLogOfEither(isUpper, tail, tail);
}

Expr negatedLogOfComplement(Expr p, Expr complement) {
  return negatedLogOfEither(p >= 0.5, p, complement);
}

double largestLike(Expr x) { return Format(x).pick<double>(FLT_MAX, DBL_MAX); }

double smallestLike(Expr x) { return Format(x).pick<double>(FLT_MIN, DBL_MIN); }

Expr keepFinite(Expr x) {
  return flush(atMost(atLeast(x, -largestLike(x)), largestLike(x)));
}

Expr keepPositive(Expr x) {
  return atMost(atLeast(x, smallestLike(x)), largestLike(x));
}

Expr shiftAndScale(Expr loc, Expr scale, Expr x) {
  Expr scaled = flush(flush(scale) * x);
  return keepFinite(flush(loc) + scaled);
}

} // namespace kybos::ir
