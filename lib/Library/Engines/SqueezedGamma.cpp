// Marsaglia and Tsang's gamma method for sfc64, with a squeeze so tight that
// the logarithms are computed little more often than an attempt fails.
// docs/sfc64.md gives it operation by operation.

#include "../Samplers/Gamma.h"
#include "kybos/Library/RareBranches.h"
#include "kybos/Library/Sfc64.h"

using namespace mlir;

namespace kybos::ir {

namespace {

/// The attempts at one shape of at least 1.
class Method {
public:
  explicit Method(Expr shape)
      : d(shape - 1.0 / 3), spread((1.0 / 3) / squareRoot(d)) {}

  Expr stepOf(Expr normal) const { return spread * normal; }

  /// An attempt fails with a chance below 3 d step^4 / (4 min(1 + step, 1)). A
  /// NaN, from a parameter that has failed its check, is in no doubt.
  Expr isInDoubt(Expr step, Expr uniform) const {
    Expr square = step * step, root = 1 + step;
    return uniform * select(root < 1, root, root.like(1)) <=
           (0.75 * d) * (square * square);
  }

  Expr fails(Expr step, Expr uniform) const {
    return GammaAttempt{d, step}.fails(math::negatedLog(1 - uniform, 0));
  }

  /// The cube of the rounded root would miss floats where the spread is narrow,
  /// and the series would lose the digits of a small variate.
  Expr variateOf(Expr step) const {
    return GammaAttempt{d, step}.variate(step >= -0.125);
  }

private:
  Expr d;
  Expr spread;
};

/// The normal and the uniform of a later attempt, from one block.
std::pair<Expr, Expr> readAttempt(StreamExpr stream, Expr round, Expr like) {
  Exprs words = stream.block(round);
  if (like.width() == 32)
    return {standardNormalPair(words[0], words[1])[0],
            standardUniform(words[2])};
  words = readVariates(Family::Word64, words);
  auto own = [&] { return stream.child(round | uint64_t{1} << 32); };
  return {sfc::zigguratNormal(words[0], own), standardUniform(words[1])};
}

/// The step of the first attempt that passes, from one that is in doubt.
Expr settle(const Method &method, Expr step, Expr uniform, StreamExpr stream) {
  return repeatInPhases(
      step.builder(), {step, uniform, stream.seed.like(0)},
      [&](ArrayRef<Expr> state) {
        Exprs next = branch(
            method.fails(state[0], state[1]),
            [&]() -> Exprs {
              auto [normal, other] = readAttempt(stream, state[2], step);
              Expr otherStep = method.stepOf(normal);
              return {otherStep, other, method.isInDoubt(otherStep, other)};
            },
            [&]() -> Exprs {
              return {state[0], state[1], intConstant(step.builder(), 1, 0)};
            });
        return std::pair(next[2], Exprs{next[0], next[1], state[2] + 1});
      },
      [](ArrayRef<Expr> state) { return Exprs(state); })[0];
}

} // namespace

Expr sfc::squeezedGamma(Expr normal, Expr testWord, Expr boostWord,
                        ArrayRef<Expr> parameters,
                        function_ref<StreamExpr()> substream) {
  Expr shape = flush(parameters[0]), scale = flush(parameters[1]);
  Method method(select(shape < 1, shape + 1, shape));
  Expr first = method.stepOf(normal), uniform = standardUniform(testWord);
  Expr variate = method.variateOf(
      unlessUnlucky(first, method.isInDoubt(first, uniform), [&] {
        return settle(method, first, uniform, substream());
      }));
  // The factor u^(1 / shape) may underflow where the sample does not.
  auto boosted = [&] {
    Expr logarithm = (math::log(scale) - math::negatedLog(variate, 0)) -
                     standardExponential(boostWord) / shape;
    return select(shape > 0, math::exp(logarithm), shape);
  };
  return flush(
      math::either(shape < 1, boosted, [&] { return variate * scale; }));
}

} // namespace kybos::ir
